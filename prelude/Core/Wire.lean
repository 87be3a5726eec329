import Core.Judge.Pose
import Core.Judge.Status
import Core.Prove

/-! The JSON of requests and replies. -/

namespace Proofgate.Wire
open Lean Elab

/-- The members of a reply. -/
abbrev Reply := List (String × Json)

/-- Fails a request. -/
def decline (why : String) : IO α := throw (IO.userError why)

/-- A member that a request must have. -/
def field [FromJson α] (request : Json) (key : String) : IO α :=
  match request.getObjValAs? α key with
  | .ok value => return value
  | .error fault => decline s!"Bad or missing \"{key}\": {fault}"

/-- Whether a request has a member that is not null. -/
def has (request : Json) (key : String) : Bool := !(request.getObjValD key matches .null)

/-- A member that a request may have. -/
def field? [FromJson α] (request : Json) (key : String) : IO (Option α) := do
  if has request key then return some (← field request key) else return none

/-- A boolean member, false if absent. -/
def flag (request : Json) (key : String) : IO Bool := return (← field? request key).getD false

/-- An element of `statement`. -/
def piece (json : Json) : IO Piece := do
  let role ← match (← field json "role" : String) with
    | "context" => pure Role.context
    | "target" => pure Role.target
    | "hole" => pure Role.hole
    | other => decline s!"Unknown role \"{other}\"."
  return {
    text := ← field json "text", role, isExample := ← flag json "example"
    fromComment := ← flag json "comment", unfilled := ← field? json "open"
    hasAnswers := ← flag json "answers", isProgram := ← flag json "program", line := (← field? json "line").getD 1 }

/-- The member `task`, which may be null. -/
def task (json : Json) : IO TaskOptions := do
  let choice {α} (key : String) (values : List (String × α)) (absent : α) : IO α := do
    let some (word : String) ← field? json key | return absent
    let some (_, value) := values.find? (·.1 == word) | decline s!"Unknown {key} \"{word}\"."
    return value
  let names (key : String) : IO (List String) := return ((← field? json key).getD (#[] : Array String)).toList
  return {
    holes := ← choice "holes" [("given", .given), ("find", .find), ("free", .free)] .given
    goal := ← choice "goal" [("prove", .prove), ("disprove", .disprove), ("either", .either), ("statement", .statement)] .prove
    targets := ← names "targets", assume := ← names "assume" }

/-- The header, the statement and the task of a request to prepare. -/
def question (request : Json) : IO (String × Option (Array Piece) × TaskOptions) := do
  let statement : Option (Array Json) ← field? request "statement"
  return (← field request "cmd", ← statement.mapM (·.mapM piece), ← task (request.getObjValD "task"))

/-- An element of `steps`. -/
def step (json : Json) : IO Step := do
  if has json "text" then return .supplied (← field json "text")
  return .code (← field json "from") (← field json "to") (← flag json "example")

/-- A request to the prover. -/
def attempt (request : Json) : IO Attempt := do
  let steps : Array Json ← field request "steps"
  return {
    code := ← field request "cmd", steps := ← steps.mapM step
    plain := ← flag request "plain", allErrors := ← flag request "allErrors"
    report := ← flag request "report", resume := (← field? request "resume").getD #[]
    heartbeats := (← field? request "heartbeats").getD 0 }

/-- A request to the judge. -/
def case (request : Json) : IO Case := return {
  certificate := ← field request "certificate", nonce := (request.getObjValD "nonce").compress
  deferred := ← flag request "deferred", metaScan := ← flag request "metaScan" }

/-- A place in the text. -/
def position (pos : Position) : Json := Json.mkObj [("line", toJson pos.line), ("column", toJson pos.column)]

/-- A text without the blanks at its end. -/
def trimmed (text : String) : String :=
  let keep (c : Char) (rest : List Char) := if rest matches [] && c.isWhitespace then [] else c :: rest
  (text.toList.foldr keep []).foldl (·.push ·) ""

/-- A message, as the REPL gives it. -/
def message (note : Note) : Json := Json.mkObj [
  ("severity", toJson note.severity), ("pos", position note.pos),
  ("endPos", toJson (note.endPos.map position)), ("data", toJson (trimmed note.text))]

/-- A member that is left out when it is empty. -/
def list (key : String) (items : Array Json) : Reply :=
  if items.isEmpty then [] else [(key, toJson items)]

/-- The member `messages`. -/
def messages (notes : Array Note) : Reply := list "messages" (notes.map message)

/-- The members of an element of `sorries`. -/
def sorryMembers (found : Sorry) : Reply :=
  [("pos", position found.pos), ("endPos", position found.endPos), ("goal", toJson found.goal)]

/-- The members of a report, as the prover gives them. -/
private def reportMembers (report : Report) : Reply := [
  ("sorries", toJson (report.sorries.map fun found => Json.mkObj (sorryMembers found))),
  ("written", toJson <| report.written.map fun written => Json.mkObj [
    ("name", toJson (toString written.name)),
    ("line", toJson written.pos.line), ("column", toJson written.pos.column), ("failed", toJson written.failed)])]

/-- The prover's reply. -/
def proved (result : Proved) : Reply :=
  let word := match result.outcome with | .failed => "compile_error" | .admitted => "sorry" | .certified => "certificate"
  let offer (certificate : String) := [("certificate", toJson certificate), ("deferred", toJson result.deferred)]
  ("outcome", toJson word) :: (result.certificate.map offer).getD [] ++ (result.report.map reportMembers).getD [] ++
    messages result.notes

/-- Names, as they are written. -/
def nameList (names : Array Name) : Json := toJson (names.map fun name => toString (shown name))

/-- An element of `declarations`, from one of the prover's `written`. -/
def declaration (written : Json) (status : Status) : IO Json := do
  let (word, more) := match status with
    | .proved => ("proved", [])
    | .error => ("error", [])
    | .admitted => ("sorry", [])
    | .depends culprits => ("depends", [("on", nameList culprits)])
  let name : String ← field written "name"
  return Json.mkObj <| [("name", toJson (if name.startsWith s!"{exampleRoot}." then "example" else name)),
    ("pos", position ⟨← field written "line", ← field written "column"⟩), ("status", toJson word)] ++ more

/-- What the judge adds to an accept. -/
def approval (task : TaskOptions) (approved : Approval) : Reply :=
  (if task.assume matches [] then [] else [("assumed", nameList approved.assumed)]) ++
    if task.goal == .prove then [] else [("proved", toJson (if approved.negation then "negation" else "statement"))]

/-- The judge's reply. -/
def ruling (verdict : String) (reasons : Array String) (axioms : Array Name) (notes : Array Note) : Reply :=
  [("verdict", toJson verdict), ("reasons", toJson reasons), ("axioms", toJson (axioms.map toString)),
    ("messages", toJson (notes.map message))]

end Proofgate.Wire
