name: Pages

# By default, GitHub lets only the default branch deploy Pages, and a tag's own run may not. A run that
# follows another workflow belongs to the default branch.
on:
  workflow_run:
    workflows: [Release]
    types: [completed]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  deploy:
    if: github.event_name == 'workflow_dispatch' || github.event.workflow_run.conclusion == 'success'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - name: Take the page of the latest release, so that its published checksum holds for the site too
        run: |
          mkdir site
          gh release download --repo "$GITHUB_REPOSITORY" --pattern perito.html --output site/index.html
        env:
          GH_TOKEN: ${{ github.token }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v5
