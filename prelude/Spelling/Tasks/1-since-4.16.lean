import Lean

/-! The work that a command leaves running, as it does under `Elab.async`. -/

namespace Proofgate
open Lean Elab

/-- Waits for the tasks that a command has started. Gives the state without them, and their messages. -/
def awaitTasks (state : Command.State) : IO (Command.State × List Message) := do
  let mut messages := []
  for task in state.snapshotTasks do
    for snapshot in (← IO.wait task.task).getAll do
      messages := messages ++ snapshot.diagnostics.msgLog.toList
  return ({ state with snapshotTasks := #[] }, messages)

end Proofgate
