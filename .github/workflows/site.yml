# Builds the site and pushes it, and nothing else, to a separate repository: this one holds the answers.
# docs/site.md says how to set it up. Until SITE_REPOSITORY is set, it does nothing.
name: site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: site

jobs:
  publish:
    if: vars.SITE_REPOSITORY != ''
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - name: Refuse to publish beside the answers
        if: vars.SITE_REPOSITORY == github.repository
        run: echo "::error::SITE_REPOSITORY must name another repository." && exit 1
      - uses: actions/checkout@v7
        with:
          path: course
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: site
          repository: ${{ vars.SITE_REPOSITORY }}
          ssh-key: ${{ secrets.SITE_DEPLOY_KEY }}
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m pip install uv
      - name: Build
        working-directory: course
        env:
          SITE_URL: ${{ vars.SITE_URL }}
        run: uv run --locked --no-dev --extra site rbflab publish ../site ${SITE_URL:+--url "$SITE_URL"}
      - name: Push
        working-directory: site
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git add --all --force # or a .gitignore made for Python leaves out downloads/
          git diff --cached --quiet || git commit --quiet --message "Publish the course"
          git push
