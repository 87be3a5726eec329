import Core.Judge.Audit
import Core.Writer

/-!
A receipt is what the judge accepted, less the imports, as a certificate: the claims
with the problem's own types, and what they use of the problem and of the candidate.
It is made after the verdict, and has no part in it.
-/

namespace Proofgate
open Lean

/-- The declarations under the claims that were not imported, each after those that it uses. -/
private def reached (problem : Problem) (approved : Approval) : WalkM (Array Decl) := do
  let table ← must ((Decl.since problem.imports approved.env).foldlM Table.add {})
  for claim in approved.claims do
    let _ ← axiomsUnder { problem.world table with base := problem.imports } claim
  takeReached

/-- The member `receipt` of an accept. There is none if it would take more than `limit` bytes. -/
def receipt (memo : IO.Ref AxiomMemo) (problem : Problem) (approved : Approval) (limit : Nat) :
    IO (List (String × Json)) := do
  let .ok decls ← remembering memo (reached problem approved) | return []
  -- Without the nonce, one proof always has the same receipt.
  let rename (name : Name) := name.replacePrefix approved.root `_proofgate.candidate
  let .ok (certificate, _) := writeCertificate (decls.map (·.map rename (renameIn rename))) | return []
  let claims := toJson (approved.claims.map fun name => toString (rename name))
  if certificate.toUTF8.size + claims.compress.toUTF8.size > limit then return []
  return [("receipt", Json.mkObj [("certificate", toJson certificate), ("claims", claims)])]

end Proofgate
