import Judge.Decl

/-!
Writes a certificate. Equal subterms are written once. Binder names, binder
kinds and metadata mean nothing to the kernel and are left out.
-/

namespace Proofgate.Writer
open Lean

/-- The text so far, and the index of everything in it. -/
structure State where
  /-- The records. -/
  out : String := ""
  /-- Names. -/
  names : Std.HashMap Name Nat := {(.anonymous, 0)}
  /-- Universe levels. -/
  levels : Std.HashMap Level Nat := {(.zero, 0)}
  /-- Terms. -/
  terms : Std.HashMap Expr Nat := {}
  /-- How many term records there are. -/
  count : Nat := 0

/-- Writing, which fails on what no checked declaration holds. -/
abbrev M := EStateM String State

/-- Appends a number in decimal, without the allocation that `toString` makes. -/
def pushDigits (out : String) (n : Nat) : String :=
  (if n < 10 then out else pushDigits out (n / 10)).push (Char.ofNat (48 + n % 10))

/-- Appends a record. -/
def emit (tag : Char) (fields : List Nat) : M Unit :=
  modify fun s => { s with out := fields.foldl (init := s.out.push tag) fun out n =>
    if n < 1000000000 then pushDigits (out.push ' ') n else out.push ' ' ++ toString n }

/-- A list, after its length. -/
def counted (items : List Nat) : List Nat := items.length :: items

/-- A string's fields. -/
def string (s : String) : List Nat := counted (s.toList.map (·.toNat))

/-- Writes a name, if it is new, and gives its index. -/
def name (n : Name) : M Nat := do
  if let some index := (← get).names[n]? then return index
  match n with
  | .anonymous => pure ()
  | .str parent s => emit '.' ((← name parent) :: string s)
  | .num parent i => emit '#' [← name parent, i]
  modifyGet fun s => let index := s.names.size; (index, { s with names := s.names.insert n index })

/-- The same for a level. -/
def level (u : Level) : M Nat := do
  if let some index := (← get).levels[u]? then return index
  match u with
  | .zero => pure ()
  | .succ a => emit '+' [← level a]
  | .max a b => emit 'm' [← level a, ← level b]
  | .imax a b => emit 'i' [← level a, ← level b]
  | .param n => emit 'u' [← name n]
  | .mvar _ => throw "a declaration has a universe metavariable"
  modifyGet fun s => let index := s.levels.size; (index, { s with levels := s.levels.insert u index })

/-- The same for a term. -/
def term (e : Expr) : M Nat := do
  if let some index := (← get).terms[e]? then return index
  match e with
  | .mdata _ inner => return ← term inner
  | .app f a => emit 'a' [← term f, ← term a]
  | .bvar i => emit 'v' [i]
  | .sort u => emit 's' [← level u]
  | .const n us => emit 'c' ((← name n) :: counted (← us.mapM level))
  | .lam _ type body _ => emit 'f' [← term type, ← term body]
  | .forallE _ type body _ => emit 'p' [← term type, ← term body]
  | .letE _ type value body nondep => emit 'l' [← term type, ← term value, ← term body, nondep.toNat]
  | .proj n i s => emit 'j' [← name n, i, ← term s]
  | .lit (.natVal n) => emit 'n' [n]
  | .lit (.strVal s) => emit 't' (string s)
  | .fvar _ | .mvar _ => throw "a declaration has a free variable or a metavariable"
  modifyGet fun s => (s.count, { s with terms := s.terms.insert e s.count, count := s.count + 1 })

/-- The fields of a constant's name, universe parameters and type. -/
def signature (val : ConstantVal) : M (List Nat) :=
  return (← name val.name) :: counted (← val.levelParams.mapM name) ++ [← term val.type]

/-- The fields of one type of an inductive block. -/
def inductiveType (t : InductiveType) : M (List Nat) :=
  return [← name t.name, ← term t.type, t.ctors.length] ++
    (← t.ctors.flatMapM fun c => return [← name c.name, ← term c.type])

/-- Writes a declaration. -/
def decl (d : Decl) : M Unit := do
  let isUnsafe := (!d.isSafe).toNat
  match d.kernel with
  | .axiomDecl val => emit 'A' ((← signature val.toConstantVal) ++ [isUnsafe])
  | .thmDecl val => emit 'T' ((← signature val.toConstantVal) ++ [← term val.value])
  | .opaqueDecl val => emit 'O' ((← signature val.toConstantVal) ++ [← term val.value, isUnsafe])
  | .defnDecl val =>
    let hints := match val.hints with | .opaque => 0 | .abbrev => 1 | .regular h => h.toNat + 2
    emit 'D' ((← signature val.toConstantVal) ++ [← term val.value, hints, isUnsafe])
  | .inductDecl levels params types _ =>
    emit 'I' (counted (← levels.mapM name) ++ [params, d.nested, types.length] ++
      (← types.flatMapM inductiveType) ++ [isUnsafe])
  | .mutualDefnDecl _ | .quotDecl => throw "a declaration is of no known kind"

end Writer

/-- The certificate for some declarations, and whether it mentions `sorryAx`. -/
def writeCertificate (decls : Array Decl) : Except String (String × Bool) :=
  match (decls.forM Writer.decl).run {} with
  | .ok _ state => return (state.out.push 'E', state.names.contains ``sorryAx)
  | .error fault _ => throw fault

end Proofgate
