import Core.Judge.Problem

/-!
Moves a certificate's constants under a prefix. Whatever they were called,
they then cannot stand in for a constant of the problem, of a library or of
the kernel, and a name means one thing in every check.
-/

namespace Proofgate
open Lean

/-- All that gives a declaration its meaning, less its names and terms. -/
private def outline (decl : Decl) : String × List Name :=
  match decl.kernel with
  | .axiomDecl val => ("axiom", val.levelParams)
  | .thmDecl val => ("theorem", val.levelParams)
  | .defnDecl val => ("def", val.levelParams)
  | .opaqueDecl val => ("opaque", val.levelParams)
  | .inductDecl levels params _ _ => (s!"inductive {params}", levels)
  | _ => ("", [])

/-- Whether two declarations differ in nothing but their names. -/
private def alike (a b : Decl) : Bool :=
  let bare (decl : Decl) := decl.terms.map (renameIn fun name => name)
  outline a == outline b && bare a == bare b

/-- Whether a certificate merely repeats one of the problem's own declarations. -/
private def repeats (own : Table) (decl : Decl) : Bool :=
  match own.at? decl.name with
  | some original => original.names == decl.names && alike original decl
  | none => false

/--
The problem's declarations that can stand in for a candidate's repeats. Two kinds cannot.

* What rests on a `sorry`, since the candidate may have proved what the problem left.
  But a disproof must, or the problem's own would be taken for the candidate's.
* What is hidden, since a part of a key can be repeated without the parts that it
  uses. But a matcher holds no value, and only one that is alike is replaced.
-/
def Problem.repeatable (problem : Problem) : Array Decl :=
  let isGranted (decl : Decl) :=
    problem.assumed.contains decl.name || problem.targets.any (disproofOf · == shown decl.name)
  let unproved := restingOn (problem.own.filter (!isGranted ·)) #[`sorryAx]
  problem.own.filter fun decl => !unproved.contains decl.name &&
    (!problem.hides decl.name || isMatcherName decl.name && !keyRoot.isPrefixOf decl.name)

/--
Lean shares the function that it makes for a `match`, so a helper of the
candidate's can lend its own to a declaration of the problem. Put the problem's
back, or that declaration would be no repeat.
-/
def withOwnMatchers (own decls : Array Decl) : Array Decl :=
  let isMatcher (decl : Decl) := isMatcherName decl.name && decl.kernel matches .defnDecl _
  let matchers := own.filter isMatcher
  let lent := (decls.filter isMatcher).filterMap fun decl =>
    (matchers.find? (alike decl)).map fun original => (decl.name, original.name)
  if !lent.any fun (theirs, ours) => theirs != ours then decls else
  let rename (name : Name) := ((lent.find? (·.1 == name)).map (·.2)).getD name
  (decls.filter fun decl => rename decl.name == decl.name).map (·.map (fun name => name) (renameIn rename))

/-- A certificate's declarations under their new names. -/
structure Renamed where
  /-- The prefix. -/
  root : Name
  /-- The declarations. -/
  decls : Array Decl

/--
Renames all that a certificate declares. A repeat of one of the problem's `own`
is dropped, so its name means the problem's: two copies of an inductive type
would be different types.
-/
def Renamed.of (own : Table) (root : Name) (decls : Array Decl) : Renamed :=
  let decls := decls.filter (!repeats own ·)
  { root, decls := decls.map (Moves.prefixing root decls).decl }

/-- The name that a constant has after renaming. -/
def Renamed.name (renamed : Renamed) (name : Name) : Name := under renamed.root name

/-- A name as the candidate wrote it. -/
def Renamed.original (renamed : Renamed) (name : Name) : Name :=
  name.replacePrefix renamed.root .anonymous

end Proofgate
