import Core.Judge.Problem

/-! What a hole's filling must be besides well typed: a program, or in the key's own words. -/

namespace Proofgate.Filling
open Lean

/-- The terms that have been looked at, and the constants that were noted in them. -/
private abbrev ScanM := StateM (Map Expr Unit × Array Name)

/-- Whether a constant gives a type or a proposition. -/
private def givesType (env : KernelEnv) (info : ConstantInfo) : Bool := Shapes.resultHead env info.type matches .sort _

/-- Whether a constant gives a proof. -/
private def givesProof (env : KernelEnv) (info : ConstantInfo) : Bool :=
  info matches .thmInfo _ || match Shapes.resultHead env info.type with
    | .const name _ => ((env.at? name).map (Shapes.resultHead env ·.type) matches some (.sort .zero))
    | _ => false

/-- The value of a definition or an opaque constant. -/
private def valueOf : ConstantInfo → List Expr
  | .defnInfo val | .opaqueInfo val => [val.value]
  | _ => []

/-- Runs `scan` unless `e` has been looked at in the same `mode`. -/
private def once (mode : Bool) (e : Expr) (scan : Unit → ScanM Unit) : ScanM Unit := do
  let e := if mode then Expr.proj .anonymous 0 e else e
  if ((← get).1.at? e).isSome then return
  modify fun (seen, found) => (seen.put e (), found)
  scan ()

/-- Notes a constant. -/
private def note (name : Name) : ScanM Unit := modify fun (seen, found) => (seen, union found #[name])

/--
Whether Lean has code for a constant. That of a `partial` definition is under another
name. Code that takes `Nonempty` does not count: by never ending, it can promise anything.
-/
private def hasCode (env : Environment) (info : ConstantInfo) : Bool :=
  let isOpaque := (KernelEnv.of env).at? info.name matches some (.opaqueInfo _)
  !info.type.getUsedConstants.contains `Nonempty &&
    ((IR.findEnvDecl env info.name).isSome || isOpaque && !isNoncomputable env info.name)

/--
Notes each axiom that running `e` would need; types and proofs do not run.
What Lean compiled for the problem or a library is a program, whatever it is defined as.
But it may call the candidate's holes, so `inCode` follows the constants that are
`stubbed`: the holes, and all that rests on them.
-/
private partial def scanAxioms (problem : Problem) (env : KernelEnv) (stubbed : NameSet) (inCode : Bool) (e : Expr) :
    ScanM Unit := once inCode e fun _ => do
  let (head, args) := Shapes.spine e
  let mut parts := args
  match head with
  | .const name levels =>
    let some info := env.at? name | return
    if givesType env info || givesProof env info then return
    if !inCode && info matches .axiomInfo _ && !(name == `Classical.choice && levels matches [.zero]) then note name
    let isCode := (inCode || hasCode problem.env info) && !problem.targets.any (·.val.name == name)
    if !isCode || stubbed.contains name then
      for value in valueOf info do scanAxioms problem env stubbed isCode value
  | .lam _ _ body _ | .proj _ _ body => parts := body :: parts
  | .letE _ _ value body _ => parts := value :: body :: parts
  | _ => pure ()
  for part in parts do scanAxioms problem env stubbed inCode part

/-- An axiom from which the definition `name` takes data, in place of computing it. -/
def oracle? (problem : Problem) (env : KernelEnv) (name : Name) : Option Name :=
  let stubbed := restingOn problem.own ((problem.targets.filter (!·.isTheorem)).map (·.val.name))
  (scanAxioms problem env stubbed false (.const name []) ({}, #[])).2.2[0]?

/--
Notes the constants in `e`, less those of its proofs, and with each `helper` unfolded.
In a numeral, types and instances do not count. They do in what a numeral is applied to.
-/
private partial def scanWords (problem : Problem) (env : KernelEnv) (helper : Name → Bool) (inNumeral : Bool)
    (e : Expr) : ScanM Unit := once inNumeral e fun _ => do
  let (head, args) := Shapes.spine e
  let mut parts := args
  match head with
  | .const name _ =>
    let some info := env.at? name | return
    let isInstance := match info, Shapes.resultHead env info.type with
      | .defnInfo _, .const result _ => isClass problem.env result
      | _, _ => false
    if givesProof env info then return
    if name == `OfNat.ofNat || name == `OfScientific.ofScientific then
      let arity := if name == `OfNat.ofNat then 3 else 5
      for part in args.take arity do scanWords problem env helper true part
      parts := args.drop arity
    else if helper name && info matches .defnInfo _ then parts := valueOf info ++ parts
    else unless inNumeral && (isInstance || givesType env info || (`Bool).isPrefixOf name && info matches .ctorInfo _) do
      note name
  | .lam _ type body _ | .forallE _ type body _ => parts := type :: body :: parts
  | .letE _ type value body _ => parts := type :: value :: body :: parts
  | .proj name index value => note (.num name index); parts := value :: parts
  | _ => pure ()
  for part in parts do scanWords problem env helper inNumeral part

/-- A function's body. The types of its variables are the problem's choice, and may hold the question. -/
private partial def bodyOf : Expr → Expr
  | .lam _ _ body _ | .mdata _ body => bodyOf body
  | e => e

/-- Whether the definition `filling` uses no constant that `key` does not. -/
def keepsToKey (problem : Problem) (env : KernelEnv) (candidateRoot filling key : Name) : Bool :=
  let helper (name : Name) :=
    candidateRoot.isPrefixOf name || problem.hides name || isMatcherName name
  let words (name : Name) : Array Name :=
    (((env.at? name).map valueOf).getD []).foldl (init := #[]) fun _ value =>
      (scanWords problem env helper false (bodyOf value) ({}, #[])).2.2
  let allowed := words key
  (env.at? filling).isSome && !(words filling).any (!allowed.contains ·)

end Proofgate.Filling
