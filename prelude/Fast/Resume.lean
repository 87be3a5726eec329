import Core.Engine
import Fast.Spared

/-!
An agent sends the same file again with more at its end. A command's result
depends only on the header and the text up to it, so the prover resumes where
the file first differs from a recent one.
-/

namespace Proofgate.Fast
open Lean Elab

/-- A command that has been elaborated. -/
private structure Done where
  /-- What it was. -/
  command : Parsed
  /-- Its `newText`. -/
  text : Option (String.Pos.Raw × String)
  /-- Its `maxHeartbeats`, which a job may have capped. -/
  heartbeats : Nat
  /-- The state after it, and its messages. -/
  result : Command.State × List Message
  /-- Whether a kernel check has been left to the judge, by it or before it. -/
  deferred : Bool
  /-- Its CPU time. -/
  micros : Nat

/-- A candidate, as far as it was elaborated. -/
private structure File where
  /-- The state that it began in. -/
  header : Command.State
  /-- Whether it was elaborated for all its errors. -/
  allErrors : Bool
  /-- Its commands, by number. -/
  commands : Std.TreeMap Nat Done

/-- The latest first. -/
private initialize recent : IO.Ref (List File) ← IO.mkRef []

/-- How many files are kept. -/
private def recentMax : Nat := 4

/-- Where a command ends. A linter may look at the blanks and comments after it too. -/
private def endOf (command : Parsed) : Option String.Pos.Raw :=
  if command.thorough then command.stx.getTrailingTailPos? else command.stx.getTailPos?

/-- A command's end, and as much of the text up to there as the command before it has not covered. -/
private def newText (previous : Option Parsed) (command : Parsed) : Option (String.Pos.Raw × String) := do
  let source := command.input.fileMap.source
  let covered := (previous.filter fun (was : Parsed) => unsafe ptrEq was.input.fileMap.source source).bind endOf
  let stop ← endOf command
  return (stop, (covered.getD 0).extract source stop)

/-- Whether a command would do just what one did before, given that all before them did. -/
private def Done.repeats (done : Done) (command : Parsed) (text : Option (String.Pos.Raw × String)) (heartbeats : Nat) : Bool :=
  done.heartbeats == heartbeats && done.command.thorough == command.thorough && text.isSome && done.text == text &&
    done.command.start.pos == command.start.pos && done.command.stx.structEq command.stx

/-- Info trees are large, and a report reads only their sorries. -/
private def trimmed (state : Command.State) : Command.State :=
  let isSorry (info : Info) := [``Parser.Tactic.tacticSorry, ``Parser.Term.sorry].any info.stx.isOfKind
  if state.infoState.trees.any (·.findInfo? isSorry |>.isSome) then state else { state with infoState := {} }

/-- A prover that does not repeat the leading commands of a recent file. -/
def resuming (header : Command.State) (allErrors : Bool) (prover : Prover) : IO Prover := do
  let earlier ← recent.get
  let alike ← IO.mkRef <| earlier.filter fun (file : File) => (unsafe ptrEq file.header header) && file.allErrors == allErrors
  let commands ← IO.mkRef ({} : Std.TreeMap Nat Done)
  let previous ← IO.mkRef none
  let deferred : IO Bool := do
    let done ← commands.get
    return (← prover.deferred) || done[done.size - 1]?.any (·.deferred)
  let elaborate : Elaborator := fun command state => do
    let number := (← commands.get).size
    let heartbeats := maxHeartbeats.get (scopeOf state).opts
    let text := newText (← previous.swap command) command
    alike.modify (·.filter (·.commands[number]?.any (·.repeats command text heartbeats)))
    let done ← match (← alike.get).findSome? (·.commands[number]?) with
      | some done => do spare done.micros; pure done
      | none => do
        let ((after, messages), micros) ← timed (prover.elaborate command state)
        pure { command, text, heartbeats, result := (trimmed after, messages), deferred := ← deferred, micros }
    commands.modify (·.insert number done)
    recent.set (({ header, allErrors, commands := ← commands.get } :: earlier).take recentMax)
    return done.result
  return { elaborate, deferred }

end Proofgate.Fast
