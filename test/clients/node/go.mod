// This file only marks the folder as no part of the server's module: node_modules holds Go files.
module node
