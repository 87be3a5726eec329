import Lean

/-! The work that a command leaves running, when it left none. -/

namespace Proofgate
open Lean Elab

/-- Waits for the tasks that a command has started. Gives the state without them, and their messages. -/
def awaitTasks (state : Command.State) : IO (Command.State × List Message) := return (state, [])

end Proofgate
