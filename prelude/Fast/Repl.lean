import Core.Serve
import Fast.Front

/-! The REPL's own request, with the goals that `sorry` stands for. -/

namespace Proofgate.Fast
open Lean Elab Wire

/-- What plain commands have left; kept for good, as the REPL keeps it. -/
structure Repl where
  /-- The states that can be continued, by number. -/
  envs : Std.HashMap Nat Command.State := {}
  /-- The next sorry's number. -/
  nextSorry : Nat := 0

/-- Elaborates `cmd` as a new file, or after `env`. -/
def serveCommand (repl : IO.Ref Repl) (request : Json) : SessionM Reply := do
  let input := inputOf (← field request "cmd")
  let (state, parser) ← if let some (id : Nat) ← field? request "env" then do
      let some state := (← repl.get).envs[id]? | decline "Unknown environment."
      pure (state, {})
    else match ← (beginFile input false).run with
      | .ok (library, parser) => pure (library.state, parser)
      | .error notes => return ("env", toJson (← freshEnv)) :: messages notes
  let report ← IO.mkRef ({} : Report)
  let mode : Mode := { elaborate := reporting report elaborate, thorough := true, allErrors := true }
  let progress ← Progress.run { state } mode input parser
  let id ← freshEnv
  repl.modify fun r => { r with envs := r.envs.insert id progress.state }
  let sorries ← (← report.get).sorries.mapM fun found => do
    let number ← repl.modifyGet fun r => (r.nextSorry, { r with nextSorry := r.nextSorry + 1 })
    return Json.mkObj (("proofState", toJson number) :: sorryMembers found)
  return ("env", toJson id) :: messages progress.notes ++ list "sorries" sorries

end Proofgate.Fast
