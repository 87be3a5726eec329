import Core.Judge.Audit
import Core.Judge.Pose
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
    fromComment := ← flag json "comment", unfilled := ← field? json "open" }

/-- An element of `steps`. -/
def step (json : Json) : IO Step := do
  if has json "text" then return .supplied (← field json "text")
  return .code (← field json "from") (← field json "to") (← flag json "example")

/-- A request to the prover. -/
def attempt (request : Json) : IO Attempt := do
  let steps : Array Json ← field request "steps"
  return {
    code := ← field request "cmd", steps := ← steps.mapM step
    plain := ← flag request "plain", allErrors := ← flag request "allErrors" }

/-- A request to the judge. -/
def case (request : Json) : IO Case := return {
  certificate := ← field request "certificate", nonce := (request.getObjValD "nonce").compress
  deferred := ← flag request "deferred", metaScan := ← flag request "metaScan" }

/-- A place in the text. -/
def position (pos : Position) : Json := Json.mkObj [("line", toJson pos.line), ("column", toJson pos.column)]

/-- A text without the blanks at its end. -/
private def trimmed (text : String) : String :=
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

/-- The prover's reply, less its messages. -/
def outcome : Outcome → Reply
  | .failed => [("outcome", toJson "compile_error")]
  | .admitted => [("outcome", toJson "sorry")]
  | .certified certificate deferred =>
    [("outcome", toJson "certificate"), ("certificate", toJson certificate), ("deferred", toJson deferred)]

/-- The judge's reply. -/
def ruling (verdict : String) (reasons : Array String) (axioms : Array Name) (notes : Array Note) : Reply :=
  [("verdict", toJson verdict), ("reasons", toJson reasons), ("axioms", toJson (axioms.map toString)),
    ("messages", toJson (notes.map message))]

end Proofgate.Wire
