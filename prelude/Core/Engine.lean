import Core.Commands
import Core.Judge.Decl

/-! All that differs between the fast engine and the portable one. -/

namespace Proofgate
open Lean Elab

/-- How a prover elaborates one candidate. -/
structure Prover where
  /-- Its elaborator, which may take shortcuts in a command that is not thorough. -/
  elaborate : Elaborator
  /-- Whether it has left any kernel check to the judge. -/
  deferred : IO Bool := pure false

/-- What an engine gives the core. -/
structure Engine where
  /-- The options to import with. -/
  options : Options := {}
  /-- The state before a file's first command, given its imports. -/
  start : Environment → IO Command.State
  /-- Elaborates a command as `lean` does. -/
  elaborate : Elaborator
  /-- The prover for a candidate, given the state after its header and whether all errors are wanted. -/
  prover : Command.State → Bool → IO Prover := fun _ _ => pure { elaborate }
  /-- The bounds on the kernel in a state, for the checks that a prover defers. -/
  limits : Command.State → Nat × Nat := fun _ => (0, 0)
  /-- The judge's kernel. -/
  check : Checker := askKernel

end Proofgate
