import Core.Serve
import Fast.Front

/-! The REPL's own request, with the goals that `sorry` stands for. -/

namespace Proofgate.Fast
open Lean Elab Wire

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
  let trees ← IO.mkRef #[]
  let keepingTrees : Elaborator := fun command state => do
    let (after, said) ← elaborate command state
    trees.modify (· ++ after.infoState.trees.toArray)
    return (after, said)
  let mode : Mode := { elaborate := keepingTrees, thorough := true, allErrors := true }
  let progress ← Progress.run { state } mode input parser
  let id ← freshEnv
  repl.modify fun r => { r with envs := r.envs.insert id progress.state }
  let sorries ← (← sorriesIn input.fileMap (← trees.get)).mapM fun found => do
    let number ← repl.modifyGet fun r => (r.nextSorry, { r with nextSorry := r.nextSorry + 1 })
    return Json.mkObj [("goal", found.goal), ("pos", position found.pos),
      ("endPos", position found.endPos), ("proofState", toJson number)]
  return ("env", toJson id) :: messages progress.notes ++ list "sorries" sorries

end Proofgate.Fast
