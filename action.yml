name: Rutter
description: Run a project's checks, report which changed files they verify, or scan for secrets.

inputs:
  command:
    description: check, report or scan. A report reads the evidence that a check left earlier in the same job.
    required: true
  base:
    description: The branch to compare with. By default a pull request's base, which the checkout must have fetched.
    default: ""
  fail-on:
    description: For report, the findings that fail the step, such as unverified or any.
    default: ""
  sarif:
    description: For scan and report, a file to write SARIF to.
    default: ""
  upload-sarif:
    description: Send that file to code scanning. The job needs the permission security-events write.
    default: "false"
  trust:
    description: Let the commands in the repository's .rutter/config.toml run.
    default: "true"
  version:
    description: A release to download. By default Rutter is built from this action's own source.
    default: ""
  base-url:
    description: Where that release is served. By default, the releases of this action's repository.
    default: ""
  working-directory:
    description: A folder of the project.
    default: "."

outputs:
  sarif:
    description: The SARIF file, if one was written.
    value: ${{ steps.run.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Install Rutter
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        BASE_URL: ${{ inputs.base-url }}
        SERVER: ${{ github.server_url }}
        REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
    - name: Run Rutter
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
        TRUST: ${{ inputs.trust }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
    - name: Upload SARIF
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.run.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        category: rutter-${{ inputs.command }}
