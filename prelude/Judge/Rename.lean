import Judge.Problem

/-!
Moves a certificate's constants under a prefix. Whatever they were called,
they then cannot stand in for a constant of the problem, of a library or of
the kernel, and a name means one thing in every check.
-/

namespace Proofgate
open Lean

/-- Renames constants and the structures of projections, and drops metadata. -/
partial def renameIn (rename : Name → Option Name) (e : Expr) : Expr :=
  e.replace fun
    | .const name levels => (rename name).map (.const · levels)
    | .proj name index e => (rename name).map (.proj · index (renameIn rename e))
    | .mdata _ e => renameIn rename e
    | _ => none

/-- Whether a certificate merely repeats one of the problem's own declarations. -/
private def repeats (problem : Problem) (decl : Decl) : Bool :=
  let bare (decl : Decl) := (decl.map id (renameIn fun _ => none)).kernel
  problem.own.any fun own => own.names == decl.names && bare own == bare decl

/-- A certificate's declarations under their new names. -/
structure Renamed where
  /-- The prefix. -/
  root : Name
  /-- The declarations. -/
  decls : Array Decl

/--
Renames all that a certificate declares. A repeat of the problem's own
declaration is dropped, so its name means the problem's: two copies of an
inductive type would be different types.
-/
def Renamed.of (problem : Problem) (root : Name) (decls : Array Decl) : Renamed :=
  let decls := decls.filter (!repeats problem ·)
  let declared := decls.foldl (init := ({} : Std.HashSet Name)) (·.insertMany ·.names)
  let rename name := if declared.contains name then some (root.appendCore name) else none
  { root, decls := decls.map (·.map root.appendCore (renameIn rename)) }

/-- The name that a constant has after renaming. -/
def Renamed.name (renamed : Renamed) (name : Name) : Name := renamed.root.appendCore name

/-- A name as the candidate wrote it. -/
def Renamed.original (renamed : Renamed) (name : Name) : Name :=
  name.replacePrefix renamed.root .anonymous

end Proofgate
