import Core.Explain
import Core.Export.Batch
import Core.Session
import Core.Wire
import Spelling.Json

/-! The conversation: requests in, replies out. -/

namespace Proofgate
open Lean Elab Wire

/-- Which requests a process serves. `forker.h` numbers these in the same order. -/
inductive Duty
  /-- All of them: the engine on its standard input. -/
  | any
  /-- It runs candidates. -/
  | prover
  /-- It never sees a candidate's text. -/
  | judge
  deriving BEq

/-- The reply to `prepare`. -/
def preparedReply : Except (Array Note) Prepared → SessionM Reply
  | .ok prepared => return [("env", toJson prepared.id), ("valid", toJson true)]
  | .error notes => return [("env", toJson (← freshEnv)), ("valid", toJson false)] ++ messages notes

/-- Readies a header, and its `statement` if there is one. -/
def servePrepare (request : Json) : SessionM Reply := do
  let (text, pieces, task) ← question request
  preparedReply (← (prepare text pieces task).run)

/-- The two ends of a conversation, and what an engine adds to it. -/
structure Channel where
  /-- The next line, or none at the end. -/
  receive : IO (Option String)
  /-- Writes a reply. -/
  send : String → IO Unit
  /-- Serves a request that has only `cmd`, as the REPL does. -/
  command : Json → SessionM Reply := fun _ => decline "Only the fast engine serves plain commands."
  /-- Serves `prepare`. -/
  prepare : Json → SessionM Reply := servePrepare
  /-- Wraps the work of each request. -/
  around : Json → SessionM Reply → SessionM Reply := fun _ work => work

/-- What a request's `env` was prepared as. -/
private def preparedFor (request : Json) : SessionM Prepared := do
  let id : Nat ← field request "env"
  let some prepared := (← get).prepared.find? (·.id == id) | decline "Unknown environment."
  return prepared

/-- Runs a candidate. -/
private def serveProve (request : Json) : SessionM Reply := do
  return proved (← prove (← get).engine (← preparedFor request).header (← attempt request))

/-- The judge's part of a report, if the request has the prover's. -/
private def serveReport (request : Json) (library : Library) (problem : Problem) (asked : Case) : SessionM Reply := do
  let some (written : Array Json) ← field? request "written" | return []
  let claims ← (written.mapM fun json => return (← field json "name", ← flag json "failed") : IO _)
  let found := match ← remembering library.memo (statuses (← get).lacks problem asked claims) (← get).engine.check with
    | .ok found => found
    | .error _ => written.map fun _ => .error
  let listed ← ((written.toList.zip found.toList).mapM fun (json, status) => declaration json status : IO _)
  return ("declarations", toJson listed.toArray) ::
    if problem.task.goal == .statement then [("auto_bound", nameList problem.autoBound)] else []

/-- Judges a certificate. One that is `refused` already only gets its report. -/
private def serveJudge (request : Json) : SessionM Reply := do
  let prepared ← preparedFor request
  let some problem := prepared.problem | decline "That environment has no statement."
  let asked ← case request
  let asked := { asked with nonce := (← get).namePrefix.getD asked.nonce }
  modify ({ · with namePrefix := asked.nonce })
  let report ← serveReport request prepared.library problem asked
  if ← flag request "refused" then return ruling "reject" #["sorry"] #[] #[] ++ report
  match ← decideCase (← get).lacks prepared.library problem asked with
  | .ok approved =>
    let receipt ← (← field? request "receipt").mapM (receipt prepared.library.memo problem approved ·)
    return ruling "accept" #[] approved.axioms #[] ++ approval problem.task approved ++ report ++ receipt.getD []
  | .error refusal =>
    if prepared.isBorrowed then return [("unsure", toJson true)]
    let text ← explain problem asked refusal
    if occursIn asked.nonce text then modify ({ · with namePrefix := none })
    return ruling "reject" refusal.reasons refusal.axioms #[{ text }] ++ report

/-- Chooses by a request's keys. -/
private def dispatch (channel : Channel) (duty : Duty) (request : Json) : SessionM Reply := do
  let only (allowed : Duty) : IO Unit :=
    unless duty == .any || duty == allowed do decline "That request is for another kind of fork."
  if has request "tactic" then decline "Tactic mode is not supported."
  if ["pickleTo", "unpickleEnvFrom", "unpickleProofStateFrom"].any (has request) then
    decline "Pickling is not supported."
  if has request "path" then decline "File mode is not supported: send the text as \"cmd\"."
  if has request "certificate" then only .judge; serveJudge request
  else if has request "export" then only .any; Export.serve channel.send request
  else if ← flag request "prepare" then channel.prepare request
  else if has request "steps" then only .prover; serveProve request
  else only .prover; channel.command request

/-- The reply to one request. -/
private def answer (channel : Channel) (duty : Duty) (text : String) : SessionM String := do
  let reply ← match parseJson text with
    | .error fault => pure [("message", toJson s!"Could not parse JSON:\n{fault}")]
    | .ok request => do
      let nonce := if has request "nonce" then [("nonce", request.getObjValD "nonce")] else []
      try pure (nonce ++ (← channel.around request (dispatch channel duty request)))
      catch fault => pure (("message", toJson (toString fault)) :: nonce)
  return (Json.mkObj reply).compress ++ "\n\n"

/-- The lines up to the next blank one, joined as the REPL joins them. Blocks that are comments are skipped. -/
private partial def nextRequest (channel : Channel) (block := "") : IO (Option String) := do
  let line ← channel.receive
  if let some line := line then
    unless line.all Char.isWhitespace do
      return ← nextRequest channel (if block == "" then line else trimmed block ++ line)
  unless block == "" || block.startsWith "#" || block.startsWith "--" do return some block
  if line.isNone then return none else nextRequest channel

/-- Answers requests until the conversation ends. -/
partial def serve (channel : Channel) (session : IO.Ref Session) (duty : Duty) : IO Unit := do
  let some request ← nextRequest channel | return
  channel.send (← answer channel duty request session)
  serve channel session duty

/-- The fixes that `--lacks=LIST` names. With no list, the toolchain is taken to lack them all. -/
def lacking : Option String → Shapes.Lacks
  | some list => fun fix => (list.splitOn ",").contains (toString fix)
  | none => fun _ => true

end Proofgate
