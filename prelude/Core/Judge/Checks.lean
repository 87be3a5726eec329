import Core.Judge.Problem

/-!
A problem may test its own targets, as with `#guard` or an `example`. Such a
check fails while the target is `sorry`, and that is no fault of the problem's.
Nothing else is excused: a failed `open` or `attribute` would change what a
later statement means.
-/

namespace Proofgate
open Lean

/-- Whether a command is `#guard`, `#eval`, `#print`, `#reduce` or Plausible's `#test`, perhaps under `#guard_msgs`. -/
private partial def isQuery (command : Syntax) : Bool :=
  let stx := withoutPrefix command
  if stx.isOfKind `Lean.guardMsgsCmd then stx.getArgs.any isQuery
  else match stx[0] with
    | .atom _ word => ["#guard", "#guard_expr", "#eval", "#eval!", "#print", "#reduce", "#test"].contains word
    | _ => false

/-- Whether a command is an `example` or a theorem. `lemma` is Mathlib's. -/
private def isClaim (command : Syntax) : Bool :=
  let stx := withoutPrefix command
  stx.isOfKind `lemma || [`Lean.Parser.Command.example, `Lean.Parser.Command.theorem].any stx[1].isOfKind

/-- Whether an identifier in `stx` has this part. -/
private def spells (stx : Syntax) (part : String) : Bool :=
  anyNode stx fun node => node.getId.components.any (lastPart · == part)

/--
Whether the commands that `failed` are checks that may wait for a target. A query may
depend on any unproved target, and a claim only on a definition. They must name
something that rests on it; but an instance is used without being named, and
where a notation hides the name, Lean says that it met a `sorry`.
-/
def awaitsProof (problem : Problem) (targetCommands : Array Syntax) (failed : Progress) : WalkM Bool := do
  let values := problem.targets.filter (!·.isTheorem)
  let allQueries := !failed.commands.any (!isQuery ·)
  let awaited := if allQueries then problem.targets else values
  if awaited.isEmpty || failed.commands.any fun stx => !isQuery stx && !isClaim stx then return false
  if !values.isEmpty && targetCommands.any fun stx => (withoutPrefix stx)[1].isOfKind `Lean.Parser.Command.instance then
    return true
  if allQueries && failed.notes.any fun note => occursIn "sorryAx" note.text || occursIn "'sorry'" note.text then
    return true
  let world ← must problem.unproved
  for name in awaited.map (·.val.name) ++ problem.own.map (·.name) do
    if failed.commands.any (spells · (lastPart name)) then
      let used ← try axiomsUnder world name catch _ => pure #[]
      if awaited.any (used.contains ·.val.name) then return true
  return false

end Proofgate
