# The workflow is in workflow/Snakefile. This file lets you start it from the top of the repository.
# A plain `include:` would not pass on its default target, `all`.

workflow.include("workflow/Snakefile", overwrite_default_target=True)
