import Lean

/-!
Lean's side of the differential test: parses texts, error recovery included,
and says which words it read as code. A line of input is `[header, text]`; the
header is elaborated, once, for its imports and notation, and the text never is.
-/

open Lean Parser

/-- The keywords and names in a piece of syntax. A name has a `.` put before it. -/
partial def wordsOf (found : Array String) : Syntax → Array String
  | .node _ kind args =>
    if kind == ``Command.docComment || kind == ``Command.moduleDoc || kind == ``Term.doubleQuotedName
    then found else args.foldl wordsOf found
  | .atom _ value => found.push value
  | .ident _ _ name _ => found.push ("." ++ name.toString (escape := false))
  | .missing => found

/-- The words of a text, those of them before the first error, and whether there was none. -/
def parse (env : Environment) (text : String) : Json := Id.run do
  let input := mkInputContext text "" (normalizeLineEndings := false)
  let mut (state, log, words, sound) := (({} : ModuleParserState), MessageLog.empty, #[], 0)
  repeat
    let (stx, next, messages) := parseCommand input { env, options := {} } state log
    (state, log, words) := (next, messages, wordsOf words stx)
    unless log.hasErrors do sound := words.size
    if stx.isOfKind ``Command.eoi then break
  return json% {words: $(words), sound: $(sound), clean: $(!log.hasErrors)}

/-- The environment after a header. -/
def elaborate (header : String) : IO Environment := do
  let input := mkInputContext header ""
  let (stx, state, log) ← parseHeader input
  unsafe enableInitializersExecution
  let (env, log) ← Elab.processHeader stx {} log input
  let result := (← Elab.IO.processCommands input state (Elab.Command.mkState env log)).commandState
  for message in result.messages.toList do
    if message.severity matches .error then throw (.userError (← message.toString))
  return result.env

/-- Answers each line of input with a line of output. -/
def main : IO Unit := do
  initSearchPath (← findSysroot)
  let mut known : Std.HashMap String Environment := {}
  repeat
    let line ← (← IO.getStdin).getLine
    if line.isEmpty then break
    let (header, text) : String × String ← IO.ofExcept (Json.parse line >>= fromJson?)
    unless known.contains header do known := known.insert header (← elaborate header)
    if let some env := known[header]? then IO.println (parse env text).compress
