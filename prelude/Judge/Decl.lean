import Lean.Environment
import Lean.Util.FoldConsts

/-! Declarations as the judge handles them, and the ways in which it refuses. -/

namespace Proofgate
open Lean

/-- Why a certificate is refused. -/
structure Refusal where
  /-- Reason codes; never empty. -/
  reasons : Array String
  /-- For people. It shows no term, since a term might show a problem's answer. -/
  detail : String
  /-- The axioms used, if the audit got that far. -/
  axioms : Array Name := #[]
  deriving Inhabited

/-- Refuses for one reason. -/
def refuse [MonadExceptOf Refusal m] (reason detail : String) : m α :=
  MonadExceptOf.throw { reasons := #[reason], detail : Refusal }

/-- What the kernel takes in one step. -/
structure Decl where
  /-- As the kernel takes it. -/
  kernel : Declaration
  /-- For an inductive block, how many recursors it has for nested types. -/
  nested : Nat := 0
  deriving Inhabited

namespace Decl

/-- The constants that it declares. -/
def names (decl : Decl) : List Name :=
  match decl.kernel with
  | .inductDecl _ _ (first :: _) _ =>
    decl.kernel.getNames ++ (List.range decl.nested).map fun i => first.name.str s!"rec_{i + 1}"
  | kernel => kernel.getNames

/-- The constants that it mentions, with repeats, its own among them if it is recursive. -/
def uses (decl : Decl) : Array Name :=
  Id.run <| decl.kernel.foldExprM (fun found e => pure (found ++ e.getUsedConstants)) #[]

/-- Whether the kernel checks it in full: it is neither unsafe nor partial. -/
def isSafe (decl : Decl) : Bool :=
  match decl.kernel with
  | .thmDecl _ => true
  | .axiomDecl val => !val.isUnsafe
  | .defnDecl val => val.safety == .safe
  | .opaqueDecl val => !val.isUnsafe
  | .inductDecl _ _ _ isUnsafe => !isUnsafe
  | .mutualDefnDecl _ | .quotDecl => false

/-- Rewrites the names that it declares and the terms that it holds. -/
def map (decl : Decl) (name : Name → Name) (term : Expr → Expr) : Decl :=
  let head (val : ConstantVal) := { val with name := name val.name, type := term val.type }
  { decl with kernel := match decl.kernel with
    | .axiomDecl val => .axiomDecl { val with toConstantVal := head val.toConstantVal }
    | .thmDecl val =>
      .thmDecl { val with toConstantVal := head val.toConstantVal, value := term val.value, all := [] }
    | .defnDecl val =>
      .defnDecl { val with toConstantVal := head val.toConstantVal, value := term val.value, all := [] }
    | .opaqueDecl val =>
      .opaqueDecl { val with toConstantVal := head val.toConstantVal, value := term val.value, all := [] }
    | .inductDecl levels params types isUnsafe =>
      .inductDecl levels params (isUnsafe := isUnsafe) <| types.map fun t => {
        name := name t.name, type := term t.type
        ctors := t.ctors.map fun c => { name := name c.name, type := term c.type } }
    | other => other }

/-- The block that declared an inductive type. -/
private def block? (env : Kernel.Environment) (name : Name) : Option Decl := do
  let .inductInfo val ← env.find? name | none
  let types ← val.all.mapM fun name => do
    let .inductInfo val ← env.find? name | none
    let ctors ← val.ctors.mapM fun name => return { name, type := (← env.find? name).type }
    return { name, type := val.type, ctors }
  return { kernel := .inductDecl val.levelParams val.numParams types val.isUnsafe, nested := val.numNested }

/--
The declaration that a constant came from. Constructors and recursors come from
their block: the kernel derives a recursor and its rules from nothing else.
-/
def of? (env : Kernel.Environment) : ConstantInfo → Option Decl
  | .axiomInfo val => some { kernel := .axiomDecl val }
  | .thmInfo val => some { kernel := .thmDecl val }
  | .defnInfo val => some { kernel := .defnDecl val }
  | .opaqueInfo val => some { kernel := .opaqueDecl val }
  | .inductInfo val => block? env val.name
  | .ctorInfo val => block? env val.induct
  | .recInfo val => val.all.head? >>= block? env
  | .quotInfo _ => none

/-- What `after` declares and `before` does not, each block once. -/
def since (before after : Kernel.Environment) : Array Decl :=
  after.constants.foldStage2 (s := #[]) fun found name info =>
    if before.constants.contains name then found else
    match of? after info with
    | some decl => if decl.names.head? == name then found.push decl else found
    | none => found

end Decl

/-- Declarations yet to be checked, under each name that they declare. -/
abbrev Table := Std.HashMap Name Decl

/-- Adds a declaration, unless one of its names is taken. -/
def Table.add (table : Table) (decl : Decl) : Except Refusal Table :=
  decl.names.foldlM (init := table) fun table name =>
    if table.contains name then refuse "kernel_recheck_failed" s!"{name} is declared twice"
    else return table.insert name decl

end Proofgate
