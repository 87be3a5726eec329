import Lean.Data.Json.FromToJson.Basic
import Lean.Data.Json.Parser
import Lean.Data.Json.Printer
import Lean.Environment

/-!
`lean --run Read.lean [NAME]... EXPORT` reads an export into an empty environment, through
Lean's kernel, and prints the type of each name. It shares no code with the exporter, and is
as strict as the strictest checker. Its status is 0 if all holds, and 1 if not.
-/

open Lean

/-- What has been read. -/
structure State where
  /-- The constants, which the kernel has checked. -/
  env : Kernel.Environment
  /-- Names, by index. -/
  names : Array Name := #[.anonymous]
  /-- Levels. -/
  levels : Array Level := #[.zero]
  /-- Terms. -/
  terms : Array Expr := #[]
  /-- Each record of those, less its index. -/
  seen : Std.HashSet String := {}

/-- Reading. -/
abbrev M := StateRefT State IO

/-- Fails unless `holds`. -/
def require (holds : Bool) (what : String) : IO Unit := unless holds do throw (.userError what)

/-- A member that must be there. -/
def member (α) [FromJson α] (json : Json) (key : String) : IO α := .ofExcept (json.getObjValAs? α key)

/-- An earlier record. -/
def entry (table : State → Array α) (index : Json) : M α := do
  let some item := (table (← get))[← IO.ofExcept index.getNat?]? | throw (.userError s!"no record {index}")
  return item

/-- A member that is a name. -/
def name (json : Json) (key : String) : M Name := entry (·.names) (json.getObjValD key)

/-- A member that is a list of names. -/
def names (json : Json) (key : String) : M (List Name) := do (← member (List Json) json key).mapM (entry (·.names))

/-- A member that is a term. -/
def term (json : Json) (key : String) : M Expr := entry (·.terms) (json.getObjValD key)

/-- A constant that must have been declared. -/
def declared (n : Name) : M ConstantInfo := do
  let some info := (← get).env.find? n | throw (.userError s!"{n} is not declared")
  return info

/-- A level's record. -/
def readLevel (kind : String) (json : Json) : M Level := do
  let level := entry (·.levels)
  match kind, json with
  | "succ", _ => return .succ (← level json)
  | "max", .arr #[a, b] => return .max (← level a) (← level b)
  | "imax", .arr #[a, b] => return .imax (← level a) (← level b)
  | "param", _ => return .param (← entry (·.names) json)
  | _, _ => throw (.userError s!"no level is a {kind}")

/-- A term's record. -/
def readTerm (kind : String) (json : Json) : M Expr := do
  match kind, json with
  | "app", _ => return .app (← term json "fn") (← term json "arg")
  | "bvar", _ => return .bvar (← IO.ofExcept json.getNat?)
  | "sort", _ => return .sort (← entry (·.levels) json)
  | "const", _ => return .const (← name json "name") (← (← member (List Json) json "us").mapM (entry (·.levels)))
  | "lam", _ => return .lam (← name json "name") (← term json "type") (← term json "body") .default
  | "forallE", _ => return .forallE (← name json "name") (← term json "type") (← term json "body") .default
  | "letE", _ =>
    require (!(← member Bool json "nondep")) "nondep is set"
    return .letE (← name json "name") (← term json "type") (← term json "value") (← term json "body") false
  | "proj", _ => return .proj (← name json "typeName") (← member Nat json "idx") (← term json "struct")
  | "natVal", .str digits => discard (declared ``Nat); return mkRawNatLit digits.toNat!
  | "strVal", .str text => discard (declared ``Char.ofNat); discard (declared ``String.ofList); return mkStrLit text
  | _, _ => throw (.userError s!"no term is a {kind}")

/-- The members that every constant has. -/
def signature (json : Json) : M ConstantVal := do
  let levelParams ← names json "levelParams"
  for parameter in levelParams do require ((← get).levels.contains (.param parameter)) s!"{parameter} has no level"
  return { name := ← name json "name", levelParams, type := ← term json "type" }

/-- Has the kernel check a declaration. -/
def add (decl : Declaration) : M Unit := do
  match (← get).env.addDeclCore 0 0 decl none with
  | .ok env => modify ({ · with env })
  | .error _ => throw (.userError s!"the kernel refuses {decl.getTopLevelNames}")

/-- What the export says of a constant that the kernel derives must be what the kernel says. -/
def compare (json : Json) : M Unit := do
  let val ← signature json
  let info ← declared val.name
  let same (members : List (String × Json)) : Bool := members.all fun (key, value) => json.getObjValD key == value
  let agrees ← match info with
    | .inductInfo v => pure <| v.all == (← names json "all") && v.ctors == (← names json "ctors") &&
      (same [("numParams", v.numParams), ("numIndices", v.numIndices), ("numNested", v.numNested),
        ("isRec", v.isRec), ("isReflexive", v.isReflexive), ("isUnsafe", false)])
    | .ctorInfo v => pure <| v.induct == (← name json "induct") &&
      (same [("cidx", v.cidx), ("numParams", v.numParams), ("numFields", v.numFields), ("isUnsafe", false)])
    | .recInfo v => do
      let rules ← (← member (List Json) json "rules").mapM fun rule => do
        return (← name rule "ctor", ← member Nat rule "nfields", ← term rule "rhs")
      pure <| v.all == (← names json "all") && rules == v.rules.map (fun r => (r.ctor, r.nfields, r.rhs)) &&
        same [("numParams", v.numParams), ("numIndices", v.numIndices), ("numMotives", v.numMotives),
          ("numMinors", v.numMinors), ("k", v.k), ("isUnsafe", false)]
    | .quotInfo v => pure <| same [("kind", match v.kind with | .type => "type" | .ctor => "ctor" | .lift => "lift" | .ind => "ind")]
    | _ => pure false
  require (agrees && info.type == val.type && info.levelParams == val.levelParams) s!"{val.name} is not the kernel's"

/-- An inductive block. -/
def readBlock (json : Json) : M Unit := do
  let (types, ctors, recs) := (← member (List Json) json "types", ← member (List Json) json "ctors", ← member (List Json) json "recs")
  let first :: _ := types | throw (.userError "a block is empty")
  let block ← types.mapM fun type => do
    let val ← signature type
    let own ← ctors.filterM fun ctor => return (← name ctor "induct") == val.name
    return { val with ctors := ← own.mapM fun ctor => return { ← signature ctor with } : InductiveType }
  add (.inductDecl (← names first "levelParams") (← member Nat first "numParams") block false)
  require (recs.length == types.length + (← member Nat first "numNested")) "a recursor is missing"
  (types ++ ctors ++ recs).forM compare

/-- A declaration's record. -/
def readDeclaration (kind : String) (json : Json) : M Unit := do
  match kind with
  | "axiom" => add (.axiomDecl { ← signature json with isUnsafe := ← member Bool json "isUnsafe" })
  | "thm" => add (.thmDecl { ← signature json with value := ← term json "value" })
  | "opaque" => add (.opaqueDecl { ← signature json with value := ← term json "value", isUnsafe := ← member Bool json "isUnsafe" })
  | "def" =>
    require (json.getObjValD "safety" == "safe") "a definition is not safe"
    let hints ← match json.getObjValD "hints" with
      | .str "opaque" => pure ReducibilityHints.opaque
      | .str "abbrev" => pure .abbrev
      | other => pure (.regular (← member Nat other "regular").toUInt32)
    add (.defnDecl { ← signature json with value := ← term json "value", hints, safety := .safe })
  | "quot" =>
    unless (← get).env.quotInit do add .quotDecl
    compare json
  | "inductive" => readBlock json
  | _ => throw (.userError s!"no declaration is a {kind}")

/-- A line after the first. -/
def readLine (line : String) : M Unit := do
  let members := (← IO.ofExcept (Json.parse line >>= Json.getObj?)).toList
  let (index, [(kind, json)]) := members.partition (["in", "il", "ie"].contains ·.1) | throw (.userError s!"what is {line}")
  let [(table, index)] := index | readDeclaration kind json
  let text := kind ++ json.compress
  require (!(← get).seen.contains text) s!"{line} comes twice"
  let next ← modifyGet fun s =>
    (if table == "in" then s.names.size else if table == "il" then s.levels.size else s.terms.size, { s with seen := s.seen.insert text })
  require (index == next) s!"{line} is out of order"
  match table with
  | "in" =>
    let parent ← name json "pre"
    let n ← if kind == "str" then Name.str parent <$> member String json "str" else Name.num parent <$> member Nat json "i"
    modify fun s => { s with names := s.names.push n }
  | "il" => let u ← readLevel kind json; modify fun s => { s with levels := s.levels.push u }
  | _ => let e ← readTerm kind json; modify fun s => { s with terms := s.terms.push e }

/-- See the top of this file. -/
def main (arguments : List String) : IO Unit := do
  let first :: lines := (← IO.FS.lines arguments.getLast!).toList | throw (.userError "it is empty")
  let version := (← IO.ofExcept (Json.parse first)).getObjValD "meta" |>.getObjValD "format" |>.getObjValD "version"
  require (version == "3.1.0") "it has another format"
  StateRefT'.run' (s := { env := (← mkEmptyEnvironment).toKernelEnv : State }) do
    lines.forM readLine
    for wanted in arguments.dropLast do
      let info ← declared wanted.toName
      IO.println s!"{if info matches .axiomInfo _ then "axiom " else ""}{wanted} : {info.type}"
