import Lean

/-!
Lean's side of the differential test: parses texts, and says which words it
read as code. A line of input is `[header, text]`; the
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

/-- The words of the commands before the first syntax error, and whether there was none. -/
def parse (env : Environment) (text : String) : Json := Id.run do
  let input := mkInputContext text "" (normalizeLineEndings := false)
  let context : ParserModuleContext := { env, options := {} }
  let command := andthenFn whitespace topLevelCommandParserFn
  let mut (pos, words) := ((0 : String.Pos.Raw), #[])
  while !input.atEnd pos do
    let state := command.run input context (getTokenTable env) ((mkParserState text).setPos pos)
    unless state.allErrors.isEmpty do break
    (pos, words) := (state.pos, wordsOf words state.stxStack.back)
  return json% {words: $(words), clean: $(input.atEnd pos)}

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
