import Lean

/-! Hash maps, before they moved to `Std`. -/

namespace Proofgate

/-- A hash map. -/
abbrev Map (α β : Type) [BEq α] [Hashable α] := Lean.HashMap α β

/-- The value under a key. -/
@[inline] def Map.at? [BEq α] [Hashable α] (map : Map α β) (key : α) : Option β :=
  Lean.HashMap.find? map key

/-- Sets the value under a key. -/
@[inline] def Map.put [BEq α] [Hashable α] (map : Map α β) (key : α) (value : β) : Map α β :=
  Lean.HashMap.insert map key value

end Proofgate
