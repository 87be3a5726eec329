import Server.Canary
import Server.Sorries
import Server.Wire

/-! The request loop, and what `main.c` calls. -/

namespace Proofgate
open Lean Elab Wire

/-- The next line of the conversation, less its newline. -/
@[extern "proofgate_receive"] opaque receive : IO (Option String)

/-- Writes to the conversation. -/
@[extern "proofgate_send"] opaque send (text : @& String) : IO Unit

/-- Which requests a process serves. `engine.h` numbers these in the same order. -/
inductive Duty
  /-- All of them: the engine on its standard input. -/
  | any
  /-- It runs candidates. -/
  | prover
  /-- It never sees a candidate's text. -/
  | judge
  deriving BEq

/-- Fails a request. -/
private def decline (why : String) : IO α := throw (.userError why)

/-- The REPL's own request: elaborates `cmd` as a new file, or after `env`. -/
private def serveCommand (request : Json) : SessionM Reply := do
  let input := Compat.input (← field request "cmd" : String).crlfToLf.toFileMap
  let (state, parser) ← if has request "env" then do
      let some state := (← get).envs[(← field request "env" : Nat)]? | decline "Unknown environment."
      pure (state, Compat.parserAt 0)
    else match ← (beginFile input false).run with
      | .ok (library, parser) => pure (library.state, parser)
      | .error log => return ("env", toJson (← freshEnv)) :: (← messages log)
  let progress ← Progress.run { state } { thorough := true, trees := true, allErrors := true } input parser
  let id ← freshEnv
  modify fun s => { s with envs := s.envs.insert id progress.state }
  let sorries ← (← sorriesIn input.fileMap progress.trees).mapM fun found => do
    let number ← modifyGet fun s => (s.nextSorry, { s with nextSorry := s.nextSorry + 1 })
    return Json.mkObj [("goal", found.goal), ("pos", toJson found.pos),
      ("endPos", toJson found.endPos), ("proofState", toJson number)]
  return ("env", toJson id) :: (← messages progress.messages) ++ list "sorries" sorries

/-- Readies a header, and its `statement` if there is one. -/
private def servePrepare (request : Json) : SessionM Reply := do
  let pieces ← if has request "statement"
    then some <$> Array.mapM (piece ·) (← field request "statement") else pure none
  match ← (prepare (← field request "cmd") pieces).run with
  | .ok prepared => return [("env", toJson prepared.id), ("valid", true)]
  | .error log => return [("env", toJson (← freshEnv)), ("valid", toJson false)] ++ (← messages log)

/-- What a request's `env` was prepared as. -/
private def preparedFor (request : Json) : SessionM Prepared := do
  let id : Nat ← field request "env"
  (← get).prepared.find? (·.id == id) |>.getDM (decline "Unknown environment.")

/-- Runs a candidate. -/
private def serveProve (request : Json) : SessionM Reply := do
  let (result, log) ← prove (← preparedFor request).header (← attempt request)
  return outcome result ++ (← messages log)

/-- Judges a certificate. -/
private def serveJudge (request : Json) : SessionM Reply := do
  let prepared ← preparedFor request
  let some problem := prepared.problem | decline "That environment has no statement."
  return ruling (← prepared.library.remembering (audit problem (← case request)))

/-- Chooses by a request's keys. -/
private def dispatch (duty : Duty) (request : Json) : SessionM Reply := do
  let only (allowed : Duty) : IO Unit :=
    unless duty == .any || duty == allowed do decline "That request is for another kind of fork."
  if has request "tactic" then decline "Tactic mode is not supported."
  if ["pickleTo", "unpickleEnvFrom", "unpickleProofStateFrom"].any (has request) then
    decline "Pickling is not supported."
  if has request "path" then decline "File mode is not supported: send the text as \"cmd\"."
  if has request "certificate" then only .judge; serveJudge request
  else if ← flag request "prepare" then servePrepare request
  else if has request "steps" then only .prover; serveProve request
  else only .prover; serveCommand request

/-- The reply to one request. -/
private def answer (duty : Duty) (text : String) : SessionM String := do
  let reply ← match Json.parse text with
    | .error fault => pure [("message", toJson s!"Could not parse JSON:\n{fault}")]
    | .ok request =>
      let nonce := if has request "nonce" then [("nonce", request.getObjValD "nonce")] else []
      try (nonce ++ ·) <$> dispatch duty request
      catch e => pure (("message", toJson (toString e)) :: nonce)
  return (Json.mkObj reply).compress ++ "\n\n"

/-- The lines up to the next blank one. Blocks that are comments are skipped. -/
private partial def nextRequest (block := "") : IO (Option String) := do
  let line ← receive
  if let some line := line.filter (!·.all Char.isWhitespace) then
    return ← nextRequest (if block.isEmpty then line else block ++ "\n" ++ line)
  unless block.isEmpty || block.startsWith "#" || block.startsWith "--" do return block
  if line.isNone then return none else nextRequest

/-- Runs an action as a task, which has a large stack and starts the kernel's heartbeats from zero. -/
private def inTask (action : IO α) : IO α := do IO.ofExcept (← IO.wait (← IO.asTask action))

/-- A session with nothing imported, given `-D` settings. -/
@[export proofgate_open]
def openSession (sysroot : String) (settings : Array String) : IO (IO.Ref Session) := do
  initSearchPath sysroot
  let options := settings.foldl (init := {}) fun (options : Options) setting =>
    let parts := setting.splitOn "="
    options.set parts.head!.toName ("=".intercalate parts.tail)
  IO.mkRef { options }

/-- Loads the import set that forks will share. Gives the answer for the control socket. -/
@[export proofgate_load]
def load (session : IO.Ref Session) (imports : String) (everything : Bool) : IO String := inTask do
  let library ← try
      match ← (beginFile (Compat.input imports.toFileMap) everything).run session with
      | .ok (library, _) => pure library
      | .error log => decline ("\n".intercalate (← log.toList.mapM (·.data.toString)))
    catch e => return s!"import {e}"
  try canary library catch e => return s!"canary {e}"
  session.modify ({ · with mayImport := false })
  -- Objects that are never counted are never written, so their pages stay shared.
  discard <| unsafe Runtime.markPersistent library.state
  return "ready"

/-- Answers requests until the conversation ends. -/
@[export proofgate_serve]
def serve (session : IO.Ref Session) (duty : Duty) : IO Unit := do
  while let some request ← nextRequest do
    send (← inTask (answer duty request session))

end Proofgate
