/-!
`libexec/toolchain` adds this to a copy of a project's lakefile, where `Describe.lean` does not
compile. It reads only fields that lakefiles set, since Lake cannot easily rename those.
-/

open Lake DSL

/-- Prints the arguments that `lean` gets for the project's own files. The last counts. -/
script proofgateOptions do
  let root ← Lake.getRootPackage
  let libraries := root.leanLibs.toList
  let defaults := root.defaultTargets.toList.filterMap fun name => root.findLeanLib? name
  let library := if libraries.length == 1 then libraries else defaults.take 1
  let mut arguments := root.config.weakLeanArgs ++ root.config.moreLeanArgs
  let mut options := root.config.leanOptions
  for chosen in library do
    arguments := arguments ++ chosen.config.weakLeanArgs ++ chosen.config.moreLeanArgs
    options := options ++ chosen.config.leanOptions
  for argument in arguments do
    IO.println s!"argument {argument}"
  for option in options do
    let value := match option.value with
      | .ofString text => text
      | other => other.asCliFlagValue
    IO.println s!"argument -D{option.name}={value}"
  return 0
