import Judge.Problem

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
private def metaRoot? (base : Kernel.Environment) (name : Name) : Option Name := do
  let root ← metaRoots.find? (·.isPrefixOf (privateToUserName name))
  let origin ← base.header.modules[(← base.const2ModIdx[name]?).toNat]?
  guard ([`Init, `Std, `Lean].contains origin.module.getRoot && !(← base.find? name).isTheorem)
  return root

/-- Whether the problem itself speaks of something under `root`, as one about `IO` does. -/
private def Problem.mentions (problem : Problem) (root : Name) : Bool :=
  let any (names : Array Name) := names.any (metaRoot? problem.base · == root)
  problem.targets.any (any ·.type.getUsedConstants) || problem.own.any (any ·.uses) ||
    problem.base.constants.foldStage2 (s := false) fun found _ info =>
      found || (Decl.of? problem.base info).any (any ·.uses)

/-- Refuses a certificate in which any declaration, used or not, is a metaprogram. -/
def metaScan (problem : Problem) (decls : Array Decl) : Except Refusal Unit := do
  let mut excused : NameSet := {}
  for decl in decls do
    for used in decl.uses do
      let some root := metaRoot? problem.base used | continue
      unless excused.contains root || problem.mentions root do
        refuse "meta_decl" s!"{decl.names.head!} mentions {used}"
      excused := excused.insert root

end Proofgate
