import Judge.Audit
import Prover.Prove
import Server.Session

/-! The self-test before an engine takes work. It also warms what its forks will share. -/

namespace Proofgate
open Lean

/-- Proves and judges `claim` by `proof`, in this process. Gives `accept` or the first reason. -/
private def trial (library : Library) (claim proof : String) (plain := false) : IO String := do
  let statement := s!"theorem proofgate_canary : {claim} := "
  let pieces := #[⟨statement ++ "sorry", .target, false⟩]
  let problem ← match ← (Problem.elaborate library.state pieces).run with
    | .ok problem => pure problem
    | .error messages => return "\n".intercalate (← messages.toList.mapM (·.data.toString))
  let code := (if plain then "set_option debug.skipKernelTC true in " else "") ++ statement ++ proof
  match ← prove library.state { code, steps := #[.code 0 code.utf8ByteSize false], plain, allErrors := false } with
  | (.certified certificate deferred, _) =>
    -- The prover's view of a `module` hides the proofs that a walk must see.
    unless library.everything do return "certified"
    match ← library.remembering (audit problem { certificate, deferred, nonce := "", metaScan := true }) with
    | .ok _ => return "accept"
    | .error refusal => return refusal.reasons[0]!
  | (.admitted, _) => return "sorry"
  | (.failed, messages) => return "\n".intercalate ("compile_error" :: (← messages.toList.mapM (·.data.toString)))

/-- Throws unless a true theorem is accepted, and a false one refused by prover and by judge. -/
def canary (library : Library) : IO Unit := do
  let expect (wanted : String) (got : IO String) := do
    let got ← got
    unless got.startsWith wanted do throw (.userError s!"expected {wanted}, got {got}")
  let judged (verdict : String) := if library.everything then verdict else "certified"
  expect (judged "accept") (trial library "True" "by exact True.intro")
  expect "compile_error" (trial library "False" "by exact True.intro")
  expect (judged "kernel_recheck_failed") (trial library "False" "by decide +kernel" (plain := true))
  discard <| trial library "∀ a b : Nat, a < b → a + 0 ≠ b" "by intro a b h; simp; omega"

end Proofgate
