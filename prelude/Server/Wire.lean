import Judge.Audit
import Prover.Prove

/-! The JSON of requests and replies. -/

namespace Proofgate.Wire
open Lean Elab

/-- The members of a reply. -/
abbrev Reply := List (String × Json)

/-- A member that a request must have. -/
def field [FromJson α] (request : Json) (key : String) : IO α :=
  IO.ofExcept <| (request.getObjValAs? α key).mapError (s!"Bad or missing \"{key}\": {·}")

/-- Whether a request has a member that is not null. -/
def has (request : Json) (key : String) : Bool := !(request.getObjValD key).isNull

/-- A boolean member, false if absent. -/
def flag (request : Json) (key : String) : IO Bool :=
  if has request key then field request key else pure false

/-- An element of `statement`. -/
def piece (json : Json) : IO Piece := do
  let role ← match (← field json "role" : String) with
    | "context" => pure Role.context
    | "target" => pure .target
    | "hole" => pure .hole
    | other => throw (.userError s!"Unknown role \"{other}\".")
  return { text := ← field json "text", role, isExample := ← flag json "example" }

/-- An element of `steps`. -/
def step (json : Json) : IO Step := do
  if has json "text" then return .supplied (← field json "text")
  return .code (← field json "from") (← field json "to") (← flag json "example")

/-- A request to the prover. -/
def attempt (request : Json) : IO Attempt := return {
  code := ← field request "cmd", steps := ← Array.mapM step (← field request "steps")
  plain := ← flag request "plain", allErrors := ← flag request "allErrors" }

/-- A request to the judge. -/
def case (request : Json) : IO Case := return {
  certificate := ← field request "certificate", nonce := (request.getObjValD "nonce").compress
  deferred := ← flag request "deferred", metaScan := ← flag request "metaScan" }

/-- A message, as the REPL gives it. -/
def message (severity : String) (pos : Position) (endPos : Option Position) (data : String) : Json :=
  .mkObj [("severity", severity), ("pos", toJson pos), ("endPos", toJson endPos), ("data", data)]

/-- A member that is left out when it is empty. -/
def list (key : String) (items : Array Json) : Reply :=
  if items.isEmpty then [] else [(key, .arr items)]

/-- The member `messages`, with what `lean` would print. -/
def messages (all : Array Message) : IO Reply :=
  list "messages" <$> (all.filter (!·.isSilent)).mapM fun m => do
    let severity := match m.severity with
      | .information => "info" | .warning => "warning" | .error => "error"
    return message severity m.pos m.endPos (← m.data.toString).trimAsciiEnd.copy

/-- The prover's reply, less its messages. -/
def outcome : Outcome → Reply
  | .failed => [("outcome", "compile_error")]
  | .admitted => [("outcome", "sorry")]
  | .certified certificate deferred =>
    [("outcome", "certificate"), ("certificate", certificate), ("deferred", deferred)]

/-- The judge's reply. -/
def ruling (result : Except Refusal (Array Name)) : Reply :=
  let (verdict, reasons, axioms, said) := match result with
    | .ok axioms => ("accept", #[], axioms, #[])
    | .error r => ("reject", r.reasons, r.axioms, #[message "error" ⟨1, 0⟩ none r.detail])
  [("verdict", verdict), ("reasons", toJson reasons), ("axioms", toJson (axioms.map toString)),
    ("messages", .arr said)]

end Proofgate.Wire
