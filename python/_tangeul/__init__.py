"""The compiled code of `tangeul`, and the `reins` command.

They are apart from `tangeul` so that the command starts without importing what only the module needs.
"""
