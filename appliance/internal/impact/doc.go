// Package impact tells which cards a change to some files may affect, from
// what their runs executed. A card is left out only where that proves it safe.
//
// So a card also runs when no run with coverage went through all its steps, when it runs a bundle without a
// source map, and when the changed file is one that coverage cannot speak for, such as package.json. It
// runs too when a script changed outside its functions, since a bundler copies constants to where they are
// used. A README, a changelog or a licence affects no card.
package impact
