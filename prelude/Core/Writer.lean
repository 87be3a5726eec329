import Core.Judge.Decl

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
  names : Map Name Nat := Map.put {} .anonymous 0
  /-- How many there are. -/
  nameCount : Nat := 1
  /-- Universe levels. -/
  levels : Map Level Nat := Map.put {} .zero 0
  /-- How many there are. -/
  levelCount : Nat := 1
  /-- Terms. -/
  terms : Map Expr Nat := {}
  /-- How many there are. -/
  termCount : Nat := 0

/-- Writing, which fails on what no checked declaration holds. -/
abbrev M := EStateM String State

/-- Appends a number in decimal, without the allocation that `toString` makes. -/
partial def pushDigits (out : String) (n : Nat) : String :=
  (if n < 10 then out else pushDigits out (n / 10)).push (Char.ofNat (48 + n % 10))

/-- Appends a record. -/
def emit (tag : Char) (fields : List Nat) : M Unit :=
  modify fun s => { s with out := fields.foldl (init := s.out.push tag) fun out n =>
    if n < 1000000000 then pushDigits (out.push ' ') n else out.push ' ' ++ toString n }

/-- A flag's field. -/
def bit (flag : Bool) : Nat := if flag then 1 else 0

/-- A list, after its length. -/
def counted (items : List Nat) : List Nat := items.length :: items

/-- A string's fields. -/
def string (s : String) : List Nat := counted (s.toList.map (·.toNat))

/-- Writes a name, if it is new, and gives its index. -/
partial def name (n : Name) : M Nat := do
  if let some index := (← get).names.at? n then return index
  match n with
  | .anonymous => pure ()
  | .str parent s => emit '.' ((← name parent) :: string s)
  | .num parent i => emit '#' [← name parent, i]
  modifyGet fun s => (s.nameCount, { s with names := s.names.put n s.nameCount, nameCount := s.nameCount + 1 })

/-- The same for a level. -/
partial def level (u : Level) : M Nat := do
  if let some index := (← get).levels.at? u then return index
  match u with
  | .zero => pure ()
  | .succ a => emit '+' [← level a]
  | .max a b => emit 'm' [← level a, ← level b]
  | .imax a b => emit 'i' [← level a, ← level b]
  | .param n => emit 'u' [← name n]
  | _ => throw "a declaration has a universe metavariable"
  modifyGet fun s =>
    (s.levelCount, { s with levels := s.levels.put u s.levelCount, levelCount := s.levelCount + 1 })

/-- The same for a term. -/
partial def term (e : Expr) : M Nat := do
  if let some index := (← get).terms.at? e then return index
  match e with
  | .mdata _ inner => return ← term inner
  | .app f a => emit 'a' [← term f, ← term a]
  | .bvar i => emit 'v' [i]
  | .sort u => emit 's' [← level u]
  | .const n us => emit 'c' ((← name n) :: counted (← us.mapM level))
  | .lam _ type body _ => emit 'f' [← term type, ← term body]
  | .forallE _ type body _ => emit 'p' [← term type, ← term body]
  | .letE _ type value body nondep => emit 'l' [← term type, ← term value, ← term body, bit nondep]
  | .proj n i s => emit 'j' [← name n, i, ← term s]
  | .lit (.natVal n) => emit 'n' [n]
  | .lit (.strVal s) => emit 't' (string s)
  | _ => throw "a declaration has a free variable or a metavariable"
  modifyGet fun s => (s.termCount, { s with terms := s.terms.put e s.termCount, termCount := s.termCount + 1 })

/-- The fields of a constant's name, universe parameters and type. -/
def signature (val : ConstantVal) : M (List Nat) :=
  return (← name val.name) :: counted (← val.levelParams.mapM name) ++ [← term val.type]

/-- The fields of one type of an inductive block. -/
def inductiveType (t : InductiveType) : M (List Nat) := do
  t.ctors.foldlM (fun fields c => return fields ++ [← name c.name, ← term c.type])
    [← name t.name, ← term t.type, t.ctors.length]

/-- Writes a declaration. -/
def decl (d : Decl) : M Unit := do
  let isUnsafe := bit !d.isSafe
  match d.kernel with
  | .axiomDecl val => emit 'A' ((← signature val.toConstantVal) ++ [isUnsafe])
  | .thmDecl val => emit 'T' ((← signature val.toConstantVal) ++ [← term val.value])
  | .opaqueDecl val => emit 'O' ((← signature val.toConstantVal) ++ [← term val.value, isUnsafe])
  | .defnDecl val =>
    let hints := match val.hints with | .opaque => 0 | .abbrev => 1 | .regular h => h.toNat + 2
    emit 'D' ((← signature val.toConstantVal) ++ [← term val.value, hints, isUnsafe])
  | .inductDecl levels params types _ =>
    let head := counted (← levels.mapM name) ++ [params, d.nested, types.length]
    emit 'I' ((← types.foldlM (fun fields t => return fields ++ (← inductiveType t)) head) ++ [isUnsafe])
  | _ => throw "a declaration is of no known kind"

end Writer

/-- The certificate for some declarations, and whether it mentions `sorryAx`. -/
def writeCertificate (decls : Array Decl) : Except String (String × Bool) :=
  match (decls.foldlM (fun _ decl => Writer.decl decl) () : Writer.M Unit) {} with
  | .ok _ state => return (state.out.push 'E', (state.names.at? `sorryAx).isSome)
  | .error fault _ => throw fault

end Proofgate
