/-! The options of a job that say what is asked. See `proofgate-task(7)`. -/

namespace Proofgate

/-- Who fills the holes. -/
inductive Holes
  /-- The candidate may; if it does not, the key stands. -/
  | given
  /-- The candidate must, with something that equals the key. -/
  | find
  /-- The candidate must, and there is no key. -/
  | free
  deriving BEq

/-- What is to be shown of the target. -/
inductive Goal
  /-- That it holds. -/
  | prove
  /-- That it does not. -/
  | disprove
  /-- The one or the other. -/
  | either
  /-- Only that it elaborates. Nothing is accepted. -/
  | statement
  deriving BEq

/-- What a job asks. The defaults ask for a proof of every target. -/
structure TaskOptions where
  /-- Who fills the holes. -/
  holes : Holes := .given
  /-- What is to be shown. -/
  goal : Goal := .prove
  /-- Full names that must be among the targets. -/
  targets : List String := []
  /-- Full names of the problem's axioms and theorems that a proof may rest on. -/
  assume : List String := []
  deriving BEq

/-- Whether a disproof will do. -/
def TaskOptions.mayDeny (task : TaskOptions) : Bool := task.goal == .disprove || task.goal == .either

end Proofgate
