import Core.Judge.Audit
import Core.Prove
import Core.Session

/-! Proving and judging in one process, for the engine's tests of itself. -/

namespace Proofgate
open Lean

/-- What is offered for a problem. -/
inductive Offer
  /-- Code, for the prover. -/
  | code (text : String)
  /-- Declarations that go to the judge as they are. -/
  | forged (decls : Array Decl) (deferred : Bool)
  /-- The text of a certificate. -/
  | raw (certificate : String)

/-- The lines of some messages. -/
def linesOf (notes : Array Note) : String := notes.foldl (fun text note => text ++ "\n" ++ note.text) ""

/--
What becomes of an offer, with every guard and scan on: `accept`, `invalid` for
a problem that cannot be posed, or a reason code; and then what was said.
Without `judged`, the trial ends with the prover, at `certified`.
-/
def trial (header : String) (pieces : Array Piece) (offer : Offer) (judged := true) (task : TaskOptions := {}) :
    SessionM String := do
  let prepared ← match ← (prepare header (if judged then some pieces else none) task).run with
    | .ok prepared => pure prepared
    | .error notes => return "invalid" ++ linesOf notes
  let (certificate, deferred) ← match offer with
    | .raw certificate => pure (certificate, false)
    | .forged decls deferred => do
      let .ok (certificate, _) := writeCertificate decls | return "unwritable"
      pure (certificate, deferred)
    | .code code => do
      match ← prove (← get).engine prepared.header { code, steps := #[.code 0 code.toUTF8.size true] } with
      | { outcome := .certified, certificate, deferred, .. } => pure (certificate.getD "", deferred)
      | { outcome := .admitted, .. } => return "sorry"
      | { notes, .. } => return "compile_error" ++ linesOf notes
  let some problem := prepared.problem | return "certified"
  let asked : Case := { certificate, deferred, nonce := "", metaScan := true }
  match ← decideCase (fun _ => true) prepared.library problem asked with
  | .ok _ => return "accept"
  | .error refusal => return s!"{refusal.reasons.toList.head!}\n{refusal.detail}"

/-- A problem of one theorem. -/
def claiming (signature : String) : Array Piece := #[{ text := s!"theorem {signature} := sorry", role := .target }]

/--
Throws unless a true theorem is accepted and a false one refused, by the prover
and, if `judged`, by the judge. It also warms what an engine's forks will share.
-/
private def canary (imports : String) (judged : Bool) : SessionM Unit := do
  let attempt (claim proof : String) :=
    trial imports (claiming s!"proofgate_canary : {claim}") (.code s!"theorem proofgate_canary : {claim} := {proof}") judged
  let expect (wanted got : String) : IO Unit :=
    unless got.startsWith wanted do throw (IO.userError s!"expected {wanted}, got {got}")
  -- This proof rests on an imported one, which a `module` hides.
  expect (if judged then "accept" else "certified") (← attempt "Nat.le 0 1" "by exact Nat.zero_le 1")
  expect "compile_error" (← attempt "False" "by exact True.intro")
  let _ ← attempt "∀ a b : Nat, a < b → a + 0 ≠ b" "by intro a b h; simp; omega"
  if judged then
    let lie := Decl.proving { name := `lie, levelParams := [], type := .const `False [] } (.const `True.intro [])
    expect "kernel_recheck_failed" (← trial imports #[] (.forged #[lie] false))

/--
Loads the one import set that a session is to have, and with `test` runs the
canary. Gives `ready`, or `import` or `canary` and what went wrong.
-/
def loadOnly (imports : String) (forJudge test : Bool) : SessionM String := do
  let library ← try
      match ← (beginFile (inputOf imports) forJudge).run with
      | .ok (library, _) => pure library
      | .error notes => return "import " ++ "\n".intercalate (notes.toList.map (·.text))
    catch fault => return s!"import {fault}"
  modify ({ · with mayImport := false })
  if test then
    try canary imports library.whole.isSome catch fault => return s!"canary {fault}"
    modify ({ · with prepared := [], nextEnv := 0 })
  return "ready"

end Proofgate
