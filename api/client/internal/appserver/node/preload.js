// Loaded first into every Node.js process of the app's server, by NODE_OPTIONS.
require('./requests.js');
require('./sockets.js');
require('./calls.js');
require('./clock.js');
require('./random.js');
require('./next.js');
// Or `import { randomUUID } from 'node:crypto'` would get the original.
require('node:module').syncBuiltinESMExports();
