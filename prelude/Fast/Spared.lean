/-!
A request may be spared work that an earlier one did. It is charged that work's
time all the same, so that a time limit falls where it would in a new process.
-/

namespace Proofgate.Fast

/-- The CPU time of this process, in microseconds. -/
@[extern "proofgate_cpu_time"] opaque cpuTime : IO Nat

/-- The microseconds that the request in hand has been spared. -/
initialize spared : IO.Ref Nat ← IO.mkRef 0

/-- Charges for work that need not be done again. -/
def spare (micros : Nat) : IO Unit := spared.modify (· + micros)

/-- Runs an action, and also gives its CPU time. -/
@[inline] def timed (action : IO α) : IO (α × Nat) := do
  let began ← cpuTime
  let result ← action
  return (result, (← cpuTime) - began)

end Proofgate.Fast
