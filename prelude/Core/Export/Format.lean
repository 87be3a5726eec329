import Core.Judge.Axioms

/-!
Writes constants, and all that they rest on, in lean4export's format 3.1.0.

Checkers ask for more than its description does. Indices are dense and in order, and no
record comes twice. So whatever means nothing to a kernel is left out or made the same:
metadata, the names and kinds of binders, and `nondep`. Members are in lean4export's order.
-/

namespace Proofgate.Export
open Lean

/-- Where constants are looked up. -/
structure Source where
  /-- One proof's own declarations. -/
  own : Table
  /-- The imports, and that proof's inductive types with the recursors that the kernel gave them. -/
  env : KernelEnv

/-- The indices of one kind of record. -/
structure Indices (α : Type) [BEq α] [Hashable α] where
  /-- Those that were given. -/
  given : Map α Nat := {}
  /-- The next. -/
  next : Nat := 0

/-- Gives the next index to `key`. -/
@[inline] private def Indices.push [BEq α] [Hashable α] (indices : Indices α) (key : α) : Indices α :=
  { given := indices.given.put key indices.next, next := indices.next + 1 }

/-- An export in the making. -/
structure State where
  /-- The lines that are yet to be sent. -/
  out : String := ""
  /-- Names. -/
  names : Indices Name := Indices.push {} .anonymous
  /-- Universe levels. -/
  levels : Indices Level := Indices.push {} .zero
  /-- Terms, by the text of their records: two terms may differ only in what is left out. -/
  records : Indices String := {}
  /-- The terms that have been met. -/
  terms : Map Expr Nat := {}
  /-- The constants that are written, or are being written. -/
  begun : Map Name Unit := {}
  /-- The axioms that are not Lean's own. -/
  assumed : Array Name := #[]

/-- Writing, which fails on what no accepted proof holds. -/
abbrev M := ReaderT Source (EStateM String State)

/-- Appends a line that holds these members. -/
private def emit (members : String) : M Unit :=
  modify fun s => { s with out := s.out.push '{' ++ members ++ "}\n" }

/-- A member whose value is an object, given the text of that one's members. -/
private def object (key members : String) : String := "\"" ++ key ++ "\":{" ++ members ++ "}"

/-- A string in JSON. -/
private def quoted (text : String) : String := (toJson text).compress

/-- Writes a name, if it is new, and gives its index. -/
private partial def name (n : Name) : M Nat := do
  if let some index := (← get).names.given.at? n then return index
  let record ← match n with
    | .str parent last => pure (object "str" s!"\"pre\":{← name parent},\"str\":{quoted last}")
    | .num parent last => pure (object "num" s!"\"i\":{last},\"pre\":{← name parent}")
    | .anonymous => throw "the anonymous name has no index"
  let index ← modifyGet fun s => (s.names.next, { s with names := s.names.push n })
  emit s!"\"in\":{index},{record}"
  return index

/-- The same for a level. -/
private partial def level (u : Level) : M Nat := do
  if let some index := (← get).levels.given.at? u then return index
  let record ← match u with
    | .succ a => pure s!"\"succ\":{← level a}"
    | .max a b => pure s!"\"max\":[{← level a},{← level b}]"
    | .imax a b => pure s!"\"imax\":[{← level a},{← level b}]"
    | .param n => pure s!"\"param\":{← name n}"
    | _ => throw "a declaration has a universe metavariable"
  let index ← modifyGet fun s => (s.levels.next, { s with levels := s.levels.push u })
  emit s!"\"il\":{index},{record}"
  return index

/-- Writes the record of the term `e`, if no other term had the same, and gives its index. -/
private def record (e : Expr) (text : String) : M Nat := do
  if let some index := (← get).records.given.at? text then return index
  let index ← modifyGet fun s => (s.records.next, { s with records := s.records.push text })
  emit <| if e matches .app .. | .bvar _ | .const .. | .forallE .. then s!"{text},\"ie\":{index}"
    else s!"\"ie\":{index},{text}"
  return index

/-- The members of a declaration's record. -/
private abbrev Members := List (String × Json)

/-- The member that says that a constant is safe. -/
private def safe : String × Json := ("isUnsafe", toJson false)

/-- Writes a declaration's record. -/
private def declaration (kind : String) (members : Members) : M Unit :=
  emit s!"\"{kind}\":{(Json.mkObj members).compress}"

/-- Names, as a list of their indices. -/
private def nameList (names : List Name) : M Json := return toJson (← names.mapM name).toArray

/-- Which side a checker should unfold first. -/
private def hints : ReducibilityHints → Json
  | .opaque => toJson "opaque"
  | .abbrev => toJson "abbrev"
  | .regular height => Json.mkObj [("regular", toJson height.toNat)]

/-- The constants of quotients, which come together, and their kinds. -/
private def quotients : List (Name × String) :=
  [(`Quot, "type"), (`Quot.mk, "ctor"), (`Quot.lift, "lift"), (`Quot.ind, "ind")]

/-- A constant as the kernel has it. -/
private def infoOf (n : Name) : M ConstantInfo := do
  let some info := (← read).env.at? n | throw s!"{n} is used and never declared"
  return info

/-- Notes that these constants need not be asked for again. -/
private def begin (names : List Name) : M Unit :=
  modify fun s => { s with begun := names.foldl (·.put · ()) s.begun }

mutual

/-- Writes a term, if it is new, and gives its index. -/
private partial def term (e : Expr) : M Nat := do
  if let .mdata _ inner := e then return ← term inner
  if let some index := (← get).terms.at? e then return index
  let index ← record e (← node e)
  modify fun s => { s with terms := s.terms.put e index }
  return index

/-- The text of a term's record, once its parts are written. A literal needs constants that it does not name. -/
private partial def node (e : Expr) : M String := do
  match e with
  | .app f a => return object "app" s!"\"arg\":{← term a},\"fn\":{← term f}"
  | .bvar i => return s!"\"bvar\":{i}"
  | .sort u => return s!"\"sort\":{← level u}"
  | .const n us => return object "const" s!"\"name\":{← name n},\"us\":{(toJson (← us.mapM level).toArray).compress}"
  | .lam _ type body _ => return object "lam" (← binder type body)
  | .forallE _ type body _ => return object "forallE" (← binder type body)
  | .letE _ type value body _ =>
    let members := s!"\"body\":{← term body},\"name\":{← name `x},\"nondep\":false,\"type\":{← term type}"
    return object "letE" s!"{members},\"value\":{← term value}"
  | .proj n i inner => return object "proj" s!"\"idx\":{i},\"struct\":{← term inner},\"typeName\":{← name n}"
  | .lit (.natVal n) =>
    constant `Nat
    return s!"\"natVal\":\"{n}\""
  | .lit (.strVal text) =>
    for needed in [`String, `Char.ofNat, `String.ofList] do
      if ((← read).env.at? needed).isSome then constant needed
    return s!"\"strVal\":{quoted text}"
  | _ => throw "a declaration has a free variable or a metavariable"

/-- The members of a `fun` or a `∀`. -/
private partial def binder (type body : Expr) : M String :=
  return s!"\"binderInfo\":\"default\",\"body\":{← term body},\"name\":{← name `x},\"type\":{← term type}"

/-- The members that every constant has. Each universe parameter gets its level, though no term use it. -/
private partial def signature (val : ConstantVal) : M Members := do
  for parameter in val.levelParams do let _ ← level (.param parameter)
  return [("name", toJson (← name val.name)), ("levelParams", ← nameList val.levelParams), ("type", toJson (← term val.type))]

/-- The same, for a constant that the kernel made. -/
private partial def derived (n : Name) : M Members := do
  let info ← infoOf n
  signature { name := n, levelParams := info.levelParams, type := info.type }

/-- The same, for a constant with a value. -/
private partial def valued (val : ConstantVal) (value : Expr) : M Members :=
  return (← signature val) ++ [("value", toJson (← term value)), ("all", ← nameList [val.name])]

/-- Writes an inductive block, with all that the kernel derived from it. -/
private partial def block (decl : Decl) : M Unit := do
  let mut types : Array Json := #[]
  let mut ctors : Array Json := #[]
  let mut recs : Array Json := #[]
  for n in decl.names do
    let common := safe :: (← derived n)
    match ← infoOf n with
    | .inductInfo val =>
      types := types.push <| Json.mkObj <| common ++ [
        ("numParams", toJson val.numParams), ("numIndices", toJson val.numIndices), ("numNested", toJson decl.nested),
        ("all", ← nameList val.all), ("ctors", ← nameList val.ctors),
        ("isRec", toJson val.isRec), ("isReflexive", toJson val.isReflexive)]
    | .ctorInfo val =>
      ctors := ctors.push <| Json.mkObj <| common ++ [
        ("induct", toJson (← name val.induct)), ("cidx", toJson val.cidx),
        ("numParams", toJson val.numParams), ("numFields", toJson val.numFields)]
    | .recInfo val =>
      let rules ← val.rules.mapM fun rule => do
        return Json.mkObj [("ctor", toJson (← name rule.ctor)), ("nfields", toJson rule.nfields), ("rhs", toJson (← term rule.rhs))]
      recs := recs.push <| Json.mkObj <| common ++ [
        ("numParams", toJson val.numParams), ("numIndices", toJson val.numIndices),
        ("numMotives", toJson val.numMotives), ("numMinors", toJson val.numMinors),
        ("all", ← nameList val.all), ("rules", toJson rules.toArray), ("k", toJson val.k)]
    | _ => throw s!"{n} is no part of an inductive type"
  declaration "inductive" [("types", toJson types), ("ctors", toJson ctors), ("recs", toJson recs)]

/-- Writes a declaration, after those that it uses. Some checkers skip an unsafe one in silence. -/
private partial def declare (decl : Decl) : M Unit := do
  unless decl.isSafe do throw s!"{decl.name} is unsafe or partial"
  begin decl.names
  for used in decl.uses do constant used
  match decl.kernel with
  | .thmDecl val => declaration "thm" (← valued val.toConstantVal val.value)
  | .opaqueDecl val => declaration "opaque" (safe :: (← valued val.toConstantVal val.value))
  | .defnDecl val =>
    declaration "def" ([("hints", hints val.hints), ("safety", toJson "safe")] ++ (← valued val.toConstantVal val.value))
  | .axiomDecl val =>
    if ((← read).own.at? val.name).isSome then modify fun s => { s with assumed := s.assumed.push val.name }
    else unless allowedAxioms.contains val.name do throw s!"the proof rests on {val.name}"
    declaration "axiom" (safe :: (← signature val.toConstantVal))
  | _ => block decl

/-- Writes a constant and all that it rests on, if it is new. -/
partial def constant (n : Name) : M Unit := do
  if ((← get).begun.at? n).isSome then return
  if let some decl := (← read).own.at? n then return ← declare decl
  if let some decl := Decl.of? (← read).env (← infoOf n) then return ← declare decl
  unless quotients.any (·.1 == n) do throw s!"{n} has no declaration"
  begin (quotients.map (·.1))
  constant `Eq
  for (part, kind) in quotients do declaration "quot" (("kind", toJson kind) :: (← derived part))

end

end Proofgate.Export
