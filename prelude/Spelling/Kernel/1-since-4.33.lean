import Lean

/-! The kernel, since it has had a limit on depth. -/

namespace Proofgate
open Lean

/-- The constants that the kernel knows. -/
abbrev KernelEnv := Kernel.Environment

/-- The kernel's view of an environment. -/
def KernelEnv.of (env : Environment) : KernelEnv := env.toKernelEnv

/-- Looks a constant up. -/
def KernelEnv.at? (env : KernelEnv) (name : Name) : Option ConstantInfo := env.find? name

/-- The constants that were not imported. -/
def KernelEnv.added (env : KernelEnv) : Array ConstantInfo :=
  env.constants.foldStage2 (fun found _ info => found.push info) #[]

/--
Has the kernel check a declaration and add it, whatever any option says. The
limits are on heartbeats and on depth, and zero is no limit.
-/
def KernelEnv.check (env : KernelEnv) (limits : Nat × Nat) (decl : Declaration) : Option KernelEnv :=
  (env.addDeclCore limits.1.toUSize limits.2.toUSize decl none).toOption

end Proofgate
