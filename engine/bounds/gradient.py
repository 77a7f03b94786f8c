"""The gradient tightener."""

import numpy as np

from engine.bounds.bound import Bound
from engine.bounds.kernels import descent
from engine.bounds.kernels.vectors import dot
from engine.bounds.tightener import Tightener

HISTORY = 5
KNOBS = np.array([1e-2, 100, 1, 1e-3, 0.5, 2])


class Gradient(Tightener):
    summary = "Quasi-Newton steps with a line search. No round loosens a bound."
    monotone = True

    def __init__(s, bound: Bound) -> None:
        super().__init__(bound)
        s.first = 1.0
        s.moved()

    def moved(s):
        n=len(s.bound.numbers.parameters);depth=HISTORY
        s.S=np.zeros((depth,n));s.Y=np.zeros((depth,n));s.c=np.zeros((depth,2));s.new=0;s.known=0;s.d=np.zeros(n);s.sp=np.zeros(n);s.done=False;s.first=min(1,4*s.first)

    def round(s):
        if s.done: return
        b=s.bound;sg=b.side.sign;n=b.evaluate();v=b.value
        x=n.parameters.copy();g=n.gradient.copy()
        slope=descent.find_direction(b.layout.wiring,n,sg,s.S,s.Y,s.c,s.new,s.known,s.d,s.sp,KNOBS)
        t=1.0 if s.known else s.first
        for tr in range((6 if s.known else 25) if slope<0 else 0):
            descent.advance(b.layout.wiring,n.parameters,x,s.d,t,KNOBS);b.changed()
            df=sg*(b.value-v)
            if df<1e-4*t*slope:
                b.evaluate()
                if not s.known: s.first=min(1,2*t)
                st=n.parameters-x;y=sg*(n.gradient-g);c=dot(st,y)
                if c>1e-3*-t*slope:
                    s.new=(s.new+1)%len(s.S);s.S[s.new]=st;s.Y[s.new]=y;s.c[s.new,0]=c;s.known=min(s.known+1,len(s.S))
                else: s.known=0; s.first=2*t
                return
            t*=min(.5,max(.1,-slope*t/(2*(df-slope*t))))
        n.parameters[:]=x;b.changed()
        if s.known: s.known=0
        else: s.done=True
