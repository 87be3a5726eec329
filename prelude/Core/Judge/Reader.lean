import Core.Judge.Decl

/-!
Reads a certificate, which is hostile. engine(1) gives the format. A record
can refer only to earlier ones, so terms are finite; it has no way to spell a
free variable, a metavariable or metadata; and every number is bounded before
Lean's runtime sees it, since some of its constructors abort on a large one.
-/

namespace Proofgate.Reader
open Lean

/-- The largest certificate, in bytes. -/
def maxSize : Nat := 256 * 1024 * 1024

/-- The greatest depth of a name, a level or a term, and the largest index or count. -/
def maxDepth : Nat := 500000

/-- What has been read: the tables that records refer to. -/
structure State where
  /-- The next byte. -/
  pos : Nat := 0
  /-- Names, with their depths. -/
  names : Array (Name × Nat) := #[(.anonymous, 0)]
  /-- Universe levels, with their depths and their sizes as trees. -/
  levels : Array (Level × Nat × Nat) := #[(.zero, 0, 1)]
  /-- Terms. -/
  terms : Array Expr := #[]
  /-- The depth of each term. -/
  depths : Array Nat := #[]
  /-- Declarations. -/
  decls : Array Decl := #[]

/-- Reading, which fails with a description of the fault. -/
abbrev M := ReaderT ByteArray (EStateM String State)

/-- The next byte. -/
@[inline] def byte : M Nat := do
  let pos := (← get).pos
  let bytes ← read
  unless pos < bytes.size do throw "it is cut short"
  modify fun s => { s with pos := pos + 1 }
  return (bytes.get! pos).toNat

/-- `n` with the digits from `start` to `stop` after it; by halves, or many take quadratic time. -/
partial def decimal (bytes : ByteArray) (start stop : Nat) (n := 0) : Nat :=
  if stop ≤ start then n
  else if stop ≤ start + 18 then decimal bytes (start + 1) stop (n * 10 + (bytes.get! start).toNat - 48)
  else
    let middle := (start + stop) / 2
    decimal bytes start middle n * 10 ^ (stop - middle) + decimal bytes middle stop

/-- Where the digits that start at `pos` end. -/
partial def digitsEnd (bytes : ByteArray) (pos : Nat) : Nat :=
  if pos < bytes.size && bytes.get! pos - 48 < 10 then digitsEnd bytes (pos + 1) else pos

/-- A space and a number. -/
def natural : M Nat := do
  unless (← byte) == 32 do throw "a field is missing"
  let start := (← get).pos
  let stop := digitsEnd (← read) start
  if stop == start then throw "a field is not a number"
  modify ({ · with pos := stop })
  return decimal (← read) start stop

/-- A number below `limit`. -/
def below (limit : Nat) : M Nat := do
  let n ← natural
  if n < limit then return n else throw "a number is out of range"

/-- Runs `step` on `start`, and on each result, `count` times. -/
@[specialize] def times (step : α → M α) (start : α) : (count : Nat) → M α
  | 0 => return start
  | count + 1 => do times step (← step start) count

/-- A count, and that many items. -/
def many (item : M α) : M (List α) := do
  return (← times (fun (items : Array α) => return items.push (← item)) #[] (← below maxDepth)).toList

/-- A string, as its code points. -/
def string : M String := do
  times (start := "") (count := ← below maxSize) fun text => do
    let n ← natural
    if (Char.ofNat n).toNat == n then return text.push (Char.ofNat n) else throw "a character is invalid"

/-- Refuses what is nested too deeply. -/
def bounded (depth : Nat) : M Nat :=
  if depth ≤ maxDepth then return depth else throw "it is nested too deeply"

/-- A reference into one of the tables. -/
@[inline] def entry (table : State → Array α) : M α := do
  let index ← natural
  let some item := (table (← get))[index]? | throw "a record refers to a later one"
  return item

/-- A reference to a name. -/
def name : M Name := return (← entry (·.names)).1

/-- A reference to a level. -/
def level : M Level := return (← entry (·.levels)).1

/-- A reference to a term. The state gathers the greatest depth referred to. -/
def subterm : StateT Nat M Expr := fun deepest => do
  let index ← natural
  let s ← get
  let some e := s.terms[index]? | throw "a record refers to a later one"
  return (e, max deepest (s.depths[index]?.getD 0))

/-- A reference to a term with no loose variable. -/
def closed : M Expr := do
  let e ← entry (·.terms)
  if e.hasLooseBVars then throw "a term has a loose variable" else return e

/-- Reads the fields of a name's record. -/
def addName (extend : Name → M Name) : M Unit := do
  let (parent, depth) ← entry (·.names)
  let item := (← extend parent, ← bounded (depth + 1))
  modify fun s => { s with names := s.names.push item }

/-- A reference to a level within a level. The state gathers the depth and the size. -/
def sublevel : StateT (Nat × Nat) M Level := fun (deepest, total) => do
  let (u, depth, size) ← entry (·.levels)
  return (u, max deepest depth, total + size)

/-- Reads the fields of a level's record. A size stops growing once it is past any limit. -/
def addLevel (fields : StateT (Nat × Nat) M Level) : M Unit := do
  let (u, deepest, total) ← fields (0, 0)
  let item := (u, ← bounded (deepest + 1), if total < maxSize then total + 1 else maxSize)
  modify fun s => { s with levels := s.levels.push item }

/-- Reads the fields of a term's record. -/
@[inline] def addTerm (fields : StateT Nat M Expr) : M Unit := do
  let (e, deepest) ← fields 0
  let depth ← bounded (deepest + 1)
  modify fun s => { s with terms := s.terms.push e, depths := s.depths.push depth }

/-- Records a declaration. -/
def addDecl (kernel : Declaration) (nested := 0) : M Unit :=
  modify fun s => { s with decls := s.decls.push { kernel, nested } }

/-- 0 or 1. -/
def flag : M Bool := return (← below 2) == 1

/-- A constant's name, universe parameters and type. -/
def signature : M ConstantVal :=
  return { name := ← name, levelParams := ← many name, type := ← closed }

/-- Which side the kernel should unfold first. No value of it is unsound. -/
def hints : M ReducibilityHints := do
  match ← below (2 ^ 32) with
  | 0 => return .opaque
  | 1 => return .abbrev
  | height + 2 => return .regular height.toUInt32

/-- The fields of an inductive block. -/
def block : M Unit := do
  let (levels, params, nested) := (← many name, ← below maxDepth, ← below 1024)
  let ctor : M Constructor := return { name := ← name, type := ← closed }
  let types ← many do return { name := ← name, type := ← closed, ctors := ← many ctor : InductiveType }
  if types.length == 0 then throw "an inductive block is empty"
  addDecl (.inductDecl levels params types (← flag)) nested

/-- The fields of the record that `tag` begins. -/
def record (tag : Char) : M Unit := do
  match tag with
  | 'a' => addTerm do return .app (← subterm) (← subterm)
  | 'v' => addTerm do return .bvar (← below maxDepth)
  | 's' => addTerm do return .sort (← level)
  | 'c' => addTerm do return .const (← name) (← many level)
  | 'f' => addTerm do return .lam `x (← subterm) (← subterm) .default
  | 'p' => addTerm do return .forallE `x (← subterm) (← subterm) .default
  | 'l' => addTerm do return .letE `x (← subterm) (← subterm) (← subterm) (← flag)
  | 'j' => addTerm do return .proj (← name) (← below maxDepth) (← subterm)
  | 'n' => addTerm do return .lit (.natVal (← natural))
  | 't' => addTerm do return .lit (.strVal (← string))
  | '.' => addName fun parent => return .str parent (← string)
  | '#' => addName fun parent => return .num parent (← natural)
  | '+' => addLevel do return .succ (← sublevel)
  | 'm' => addLevel do return .max (← sublevel) (← sublevel)
  | 'i' => addLevel do return .imax (← sublevel) (← sublevel)
  | 'u' => addLevel do return .param (← name)
  | 'A' => addDecl (.axiomDecl { toConstantVal := ← signature, isUnsafe := ← flag })
  | 'T' => addDecl (.thmDecl { toConstantVal := ← signature, value := ← closed })
  | 'O' => addDecl (.opaqueDecl { toConstantVal := ← signature, value := ← closed, isUnsafe := ← flag })
  | 'D' => addDecl <| .defnDecl {
      toConstantVal := ← signature, value := ← closed, hints := ← hints
      safety := if ← flag then .unsafe else .safe }
  | 'I' => block
  | _ => throw "a record is of no known kind"

/-- Records, up to the `E` that must be the last byte. -/
partial def records : M Unit := do
  let tag := Char.ofNat (← byte)
  if tag != 'E' then record tag; records
  else unless (← get).pos == (← read).size do throw "text follows its end"

end Reader

/-- The declarations in a certificate, and the size of its largest level as a tree. -/
def readCertificate (text : String) : Except Refusal (Array Decl × Nat) := do
  let bytes := text.toUTF8
  if bytes.size > Reader.maxSize then refuse "audit_incomplete" "the certificate is too large"
  match Reader.records bytes {} with
  | .ok _ state => return (state.decls, state.levels.foldl (fun most (_, _, size) => max most size) 0)
  | .error fault state =>
    refuse "audit_incomplete" s!"the certificate cannot be read at byte {state.pos}: {fault}"

end Proofgate
