import Core.Export.Format
import Core.Export.Receipt
import Core.Session
import Core.Wire

/-! Makes one export of many receipts, which share what they use of the imports. -/

namespace Proofgate.Export
open Lean Wire

/-- Only the kernel knows a type's recursors, so it gets the declarations up to the last inductive one. -/
private def withInductives (imports : KernelEnv) (decls : Array Decl) : Option KernelEnv :=
  let keep (decl : Decl) (later : List Decl) :=
    if later matches [] && !(decl.kernel matches .inductDecl ..) then [] else decl :: later
  (decls.toList.foldr keep []).foldlM (fun env decl => env.check (0, 0) decl.kernel) imports

/-- Adds a receipt, with all its names under `root`. -/
private def add (imports : KernelEnv) (root : Name) (certificate : String) (state : State) : Except String State := do
  let .ok (decls, _) := readCertificate certificate | throw "a receipt cannot be read"
  let decls := decls.map (Moves.prefixing root decls).decl
  let isTaken (name : Name) := (state.begun.at? name).isSome || (imports.at? name).isSome
  if decls.any (·.names.any isTaken) then throw s!"the prefix {root} is in use"
  let .ok own := decls.foldlM Table.add {} | throw "a receipt declares a name twice"
  let some env := withInductives imports decls | throw "the kernel refuses a receipt"
  match (decls.foldlM (fun _ decl => constant decl.name) () : M Unit) { own, env } state with
  | .ok _ state => return state
  | .error fault _ => throw fault

/-- A name's parts with dots between them, and none quoted, as a checker's list of axioms has it. -/
private def dotted (name : Name) : String :=
  ".".intercalate <| name.components.map fun
    | .str _ part => part
    | part => toString part

/--
Sends the lines of an export, all but the first, for as many of a request's receipts
as fit its `size`, or twice what the first needs if that is more. Otherwise a large
part of the imports that all of them use would be written, and checked, once for each.
-/
def serve (send : String → IO Unit) (request : Json) : SessionM Reply := do
  let receipts : Array Json ← field request "export"
  let mut size : Nat ← field request "size"
  let library ← match ← (beginFile (inputOf (← field request "cmd")) true).run with
    | .ok (library, _) => pure library
    | .error notes => decline ("\n".intercalate (notes.toList.map (·.text)))
  let some imports := library.whole | decline "These imports were not loaded for a judge."
  let mut state : State := {}
  let mut assumed : Array Name := #[]
  let mut exported := 0
  let mut used := 0
  for receipt in receipts do
    let root := Name.str .anonymous (← field receipt "prefix")
    let certificate ← field receipt "certificate"
    state ← match add imports root certificate state with
      | .ok grown => pure grown
      | .error fault => decline fault
    used := used + state.out.toUTF8.size
    if exported == 0 && 2 * used > size then size := 2 * used
    if used > size then break
    send state.out
    state := { state with out := "" }
    assumed := state.assumed
    exported := exported + 1
  return [("exported", toJson exported), ("assumed", toJson (assumed.map dotted))]

end Proofgate.Export
