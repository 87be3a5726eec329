import Core.Engine
import Spelling.Tasks

/-! The portable engine's way of elaborating: Lean's own front end, with no shortcut. -/

namespace Proofgate.Portable
open Lean Elab

/-- Elaborates one command. It runs as a task, whose heartbeats start from zero. -/
def elaborate : Elaborator := fun command state => do
  let state := { state with infoState := { enabled := command.thorough } }
  let work := (Frontend.elabCommandAtFrontend command.stx { inputCtx := command.input }).run
    { commandState := state, parserState := command.start, cmdPos := command.start.pos }
  match ← IO.wait (← IO.asTask work) with
  | .ok (_, after) =>
    let (state, later) ← awaitTasks after.commandState
    return (state, state.messages.toList ++ later)
  | .error fault => throw fault

/--
Applies `name=value` as `lean -D` does, by `set_option`, which has not changed
as the type of options has. An option whose name begins `weak.` is skipped if Lean
does not know it, which shows in that it takes no value of any type.
-/
private def applySetting (state : Command.State) (setting : String) : IO Command.State := do
  let parts := setting.splitOn "="
  let (name, value) := (parts.head!, "=".intercalate (parts.drop 1))
  let weak := name.startsWith "weak."
  let name := if weak then ".".intercalate ((name.splitOn ".").drop 1) else name
  let attempt (value : String) := Progress.run { state } { elaborate } (inputOf s!"set_option {name} {value}")
  let isWord := value == "true" || value == "false" || value.all Char.isDigit
  let first ← attempt (if isWord then value else value.quote)
  if !first.failed then return first.state
  let second ← attempt value.quote
  if !second.failed then return second.state
  if weak then
    let trials ← ["true", "0", "\"\""].mapM attempt
    if trials.all (·.failed) then return state
  throw <| IO.userError <| first.notes.foldl (· ++ ": " ++ ·.text) s!"invalid -D parameter {setting}"

/-- The portable engine, given `-D` settings. Some releases import for a `module` only if asked. -/
def engine (settings : List String) : Engine := {
  elaborate
  options := ({} : Options).setBool `experimental.module true
  start := fun env => settings.foldlM applySetting (Command.mkState env {} {}) }

end Proofgate.Portable
