class Perito < Formula
  desc "Verifies evidence of an AI agent's work, offline"
  homepage "%repository%"
  version "%version%"
  license "MIT"

  on_macos do
    on_arm do
      url "%downloads%/%aarch64-apple-darwin%.tar.gz"
      sha256 "%aarch64-apple-darwin.sha256%"
    end
  end

  on_linux do
    on_intel do
      url "%downloads%/%x86_64-unknown-linux-musl%.tar.gz"
      sha256 "%x86_64-unknown-linux-musl.sha256%"
    end
    on_arm do
      url "%downloads%/%aarch64-unknown-linux-musl%.tar.gz"
      sha256 "%aarch64-unknown-linux-musl.sha256%"
    end
  end

  def install
    bin.install "bin/perito"
    man1.install Dir["man/man1/*.1"]
    generate_completions_from_executable(bin/"perito", "completions")
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/perito --version")
  end
end
