'use client';
import { useState } from 'react';
import { oneMore } from '../../shared/guests.js';

export default function Guests() {
  const [guests, setGuests] = useState(2);
  return <p><button onClick={() => setGuests(oneMore(guests))}>Add a guest</button> <output id="guests">{guests}</output></p>;
}
