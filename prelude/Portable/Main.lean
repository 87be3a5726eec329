import Core.Exam
import Core.Serve
import Portable.Commit
import Portable.Front

/-! The portable engine: an ordinary Lean program, of which each process imports for itself. -/

namespace Proofgate.Portable
open Lean

/-- The command line. -/
structure Arguments where
  /-- `--exam`, `--toolchain`, `--prover`, `--judge` or `--canary`; none for standard input. -/
  task : Option String := none
  /-- What the last three are to import. -/
  imports : String := ""
  /-- Each `-D`. -/
  settings : List String := []
  /-- The list after `--lacks=`. -/
  lacks : Option String := none

/-- Reads the command line. -/
def Arguments.parse (found : Arguments) : List String → Option Arguments
  | [] => some found
  | "-D" :: setting :: rest | "--define" :: setting :: rest =>
    parse { found with settings := found.settings ++ [setting] } rest
  | "--imports" :: imports :: rest => parse { found with imports } rest
  | word :: rest =>
    if word.startsWith "--lacks=" then parse { found with lacks := some (word.replace "--lacks=" "") } rest
    else if ["--exam", "--toolchain", "--prover", "--judge", "--canary"].contains word then
      parse { found with task := some word } rest
    else none

/-- A conversation on two streams. -/
def channelOn (input output : IO.FS.Stream) : Channel := {
  receive := do
    let line ← input.getLine
    return if line == "" then none else some line
  send := fun text => do output.putStr text; output.flush }

/--
The conversation that the launcher has set up. No such file exists: `confine.so`
answers for it, and first takes this process's rights away. So a process that is
not confined has nobody to talk to.
-/
def confinedChannel : IO Channel := do
  let path := "/dev/null/proofgate"
  let input ← IO.FS.Handle.mk path .read
  let output ← IO.FS.Handle.mk path .write
  return channelOn (.ofHandle input) (.ofHandle output)

/-- Imports, and then works for the launcher. -/
def launched (session : IO.Ref Session) (task imports : String) : IO UInt32 := do
  let answer ← loadOnly imports (task != "--prover") false session
  let channel ← confinedChannel
  if task == "--canary" then
    if answer == "ready" then channel.send (← loadOnly imports true true session) else channel.send answer
    return 0
  if answer != "ready" then throw (IO.userError answer)
  channel.send "{\"ready\":true}\n\n"
  serve channel session (if task == "--prover" then .prover else .judge)
  return 0

/-- Does what the command line asks, and gives the exit status. -/
def run (arguments : Arguments) : IO UInt32 := do
  if arguments.task == some "--toolchain" then
    IO.println s!"{builtFor} portable"
    return 0
  if githash != builtFor then throw (IO.userError s!"built for commit {builtFor} of Lean, and not {githash}")
  initSearchPath (← findSysroot)
  let session ← IO.mkRef { engine := engine arguments.settings, lacks := lacking arguments.lacks : Session }
  match arguments.task with
  | some "--exam" => return if ← Exam.sit session then 0 else 111
  | some task => launched session task arguments.imports
  | none =>
    serve (channelOn (← IO.getStdin) (← IO.getStdout)) session .any
    return 0

end Proofgate.Portable

open Proofgate.Portable in
/-- See engine(1). -/
def main (words : List String) : IO UInt32 := do
  let complain (text : String) (status : UInt32) : IO UInt32 := do IO.eprintln text; return status
  match Arguments.parse {} words with
  | none => complain "usage: portable [-D name=value]... [--lacks=fixes] [--exam | --toolchain]" 100
  | some arguments => try run arguments catch fault => complain s!"portable: {fault}" 111
