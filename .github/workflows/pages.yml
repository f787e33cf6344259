name: Pages

# By default, GitHub lets only the default branch deploy Pages, and a tag's own run may not. So the
# release workflow starts this one on that branch.
on: workflow_dispatch

permissions:
  contents: read

concurrency: pages

jobs:
  deploy:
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
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
