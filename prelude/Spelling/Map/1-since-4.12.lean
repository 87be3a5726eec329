import Lean

/-! Hash maps, from `Std`. -/

namespace Proofgate

/-- A hash map. -/
abbrev Map (α β : Type) [BEq α] [Hashable α] := Std.HashMap α β

/-- The value under a key. -/
@[inline] def Map.at? [BEq α] [Hashable α] (map : Map α β) (key : α) : Option β :=
  Std.HashMap.get? map key

/-- Sets the value under a key. -/
@[inline] def Map.put [BEq α] [Hashable α] (map : Map α β) (key : α) (value : β) : Map α β :=
  Std.HashMap.insert map key value

end Proofgate
