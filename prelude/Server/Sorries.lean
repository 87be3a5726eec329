import Lean.Server.InfoUtils
import Lean.Meta.PPGoal

/-! The goals that `sorry` stands for, which the REPL reports. -/

namespace Proofgate
open Lean Elab

/-- A `sorry` in the text. -/
structure Sorry where
  /-- Where it begins. -/
  pos : Position
  /-- Where it ends. -/
  endPos : Position
  /-- Its goal, as Lean shows it. -/
  goal : String

/-- The goal at a node of an info tree, if the node is a written `sorry`. -/
private def goalAt (context : ContextInfo) : Info → Option (IO Format)
  | .ofTacticInfo info => do
    guard (info.stx.isOfKind ``Parser.Tactic.tacticSorry)
    let goal ← info.goalsBefore.head?
    return { context with mctx := info.mctxBefore }.runMetaM {} (Meta.ppGoal goal)
  | .ofTermInfo info => do
    guard (info.stx.isOfKind ``Parser.Term.sorry && info.stx.getHeadInfo matches .original ..)
    return context.runMetaM info.lctx do
      Meta.ppGoal (← Meta.mkFreshExprMVar info.expectedType?).mvarId!
  | _ => none

/-- The sorries in some info trees. -/
def sorriesIn (text : FileMap) (trees : Array InfoTree) : IO (Array Sorry) := do
  let mut found := #[]
  for tree in trees do
    found ← tree.foldInfoM (init := found) fun context info found => do
      let (some goal, some range) := (goalAt context info, info.stx.getRange?) | return found
      return found.push {
        pos := text.toPosition range.start, endPos := text.toPosition range.stop
        goal := toString (← goal) }
  return found

end Proofgate
