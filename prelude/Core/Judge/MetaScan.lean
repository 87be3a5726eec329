import Core.Judge.Problem

/-! A second line behind the gate's bans: finds metaprograms by what they mention. -/

namespace Proofgate
open Lean

/-- The namespaces and constants that only a program has use for. -/
def metaRoots : Array Name := #[
  `Lean.Elab, `Lean.Meta, `Lean.Core, `Lean.Parser, `Lean.ParserDescr, `Lean.TrailingParserDescr,
  `Lean.Macro, `Lean.MacroM, `Lean.PrettyPrinter, `Lean.Environment, `Lean.Kernel, `Lean.Compiler,
  `Lean.IR, `IO, `EIO, `BaseIO, `unsafeCast, `unsafeIO, `unsafeEIO, `unsafeBaseIO]

/--
Which of `metaRoots` a constant falls under. Only Lean's own definitions count:
libraries keep lemmas and classes for their tactics' proofs in `Lean.Meta`.
-/
private def metaRoot? (problem : Problem) (name : Name) : Option Name := do
  let root ← metaRoots.find? (·.isPrefixOf (shown name))
  let origin ← problem.env.header.moduleNames[(← problem.env.getModuleIdxFor? name).toNat]?
  if problem.imports.at? name matches some (.thmInfo _) then none
  if [`Init, `Std, `Lean].any (·.isPrefixOf origin) then some root else none

/-- Whether the problem itself speaks of something under `root`, as one about `IO` does. -/
private def Problem.mentions (problem : Problem) (root : Name) : Bool :=
  let decls := Decl.since problem.imports problem.base ++ problem.own ++
    problem.targets.map (Decl.assuming ·.val)
  decls.any (·.uses.any (metaRoot? problem · == some root))

/-- Refuses a certificate in which any declaration, used or not, is a metaprogram. -/
def metaScan (problem : Problem) (decls : Array Decl) : Except Refusal Unit := do
  let mut excused : NameSet := {}
  for decl in decls do
    for used in decl.uses do
      if let some root := metaRoot? problem used then
        unless excused.contains root || problem.mentions root do
          refuse "meta_decl" s!"{decl.name} mentions {used}"
        excused := excused.insert root

end Proofgate
