import Core.Exam
import Fast.Lesson
import Fast.Loan
import Fast.Recall
import Fast.Repl
import Fast.Resume
import Fast.Shortcuts

/-! The fast engine: what `lean.c` calls. -/

namespace Proofgate.Fast
open Lean

/-- The next line of the conversation, less its newline. -/
@[extern "proofgate_receive"] opaque receive : IO (Option String)

/-- Writes to the conversation. -/
@[extern "proofgate_send"] opaque send (text : @& String) : IO Unit

/-- Runs an action as a task, which has a large stack and starts the kernel's heartbeats from zero. -/
private def inTask (action : IO α) : IO α := do IO.ofExcept (← IO.wait (← IO.asTask action))

/-- A session with nothing imported, given `-D` settings and the list of `--lacks`. -/
@[export proofgate_open]
def openSession (sysroot : String) (settings : Array String) (lacks : Option String) :
    IO (IO.Ref Session) := do
  initSearchPath sysroot
  let options := settings.foldl (init := {}) fun (options : Options) setting =>
    let parts := setting.splitOn "="
    options.set parts.head!.toName ("=".intercalate parts.tail)
  let engine : Engine := {
    options, start := start options, elaborate, limits := kernelLimits, check := recalling
    prover := fun header allErrors => do resuming header allErrors (← prover header allErrors) }
  IO.mkRef { engine, lacks := lacking lacks }

/-- Loads the import set that forks will share. Gives the answer for the control socket. -/
@[export proofgate_load]
def load (session : IO.Ref Session) (imports : String) (forJudges : Bool) : IO String := inTask do
  let answer ← loadOnly imports forJudges true session
  -- Persistent objects have no reference counts to update, so forks keep sharing their pages.
  for library in (← session.get).libraries do discard <| unsafe Runtime.markPersistent library.state
  return answer

/-- Does the work that a fork's lesson names. -/
@[export proofgate_learn]
def learnFrom (session : IO.Ref Session) (lesson : String) : IO Unit := inTask do learn (← session.get) lesson

/-- Serves one request, and adds what it was `spared` and its `lesson`. -/
private def around (request : Json) (serve : SessionM Wire.Reply) : SessionM Wire.Reply := fun session => inTask do
  forgetOld
  spared.set 0
  let (reply, lesson) ← observing request serve session
  let millis := (← spared.get) / 1000
  return reply ++ (if millis == 0 then [] else [("spared", toJson millis)]) ++ lesson.toList.map ("lesson", toJson ·)

/-- Answers requests until the conversation ends. -/
@[export proofgate_serve]
def serveAs (session : IO.Ref Session) (duty : Duty) : IO Unit := do
  let command := serveCommand (← IO.mkRef {})
  serve { receive, send := (send ·), command, prepare := prepareOrBorrow, around } session duty

/-- Sits the exam, and gives whether it was passed. -/
@[export proofgate_exam]
def exam (session : IO.Ref Session) : IO Bool := inTask do
  let passed ← Exam.sit session
  (← IO.getStdout).flush
  return passed

end Proofgate.Fast
