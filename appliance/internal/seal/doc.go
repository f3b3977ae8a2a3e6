// Package seal is the appliance's end of the app's own server: it has the caller
// start the server, records its calls in a capture, and answers them in a replay.
//
// In a replay, the page's documents, fetches and form posts go to the server, since the ids of server actions
// and the like differ between builds. The server's calls are matched like the page's, and neither is given
// the other's answers. Node.js is attached by a preload in NODE_OPTIONS, and other runtimes by proxy
// variables. A replay refuses the other connections of Node.js and Python. A capture that sees one notes the
// limitation server_database.
package seal
