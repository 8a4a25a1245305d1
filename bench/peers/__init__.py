"""The same jobs in other tools. Each module is a script: FUNCTION INPUT OUTPUT."""
