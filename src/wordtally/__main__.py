from wordtally.cli import run

run()
