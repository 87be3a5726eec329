import Lean

/-! Reading JSON, since Lean has understood surrogate pairs. -/

namespace Proofgate
open Lean

/-- Parses JSON. -/
def parseJson (text : String) : Except String Json := Json.parse text

-- Earlier releases have the same call, so this is what tells them apart.
#guard parseJson "\"\\ud835\\udd5c\"" matches .ok (.str "𝕜")

end Proofgate
