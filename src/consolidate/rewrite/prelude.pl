% Loaded before every rule file. With it, any standard Prolog loads those files as well.

% What a rule file states.
:- dynamic rule/3, applies/1, cue/2, helps/1, harms/1, fact/4, private/1, source/2.
:- multifile rule/3, applies/1, cue/2, helps/1, harms/1, fact/4, private/1, source/2.
:- discontiguous rule/3, applies/1, cue/2, helps/1, harms/1, fact/4, private/1, source/2.

% What the engine asserts about each prompt.
:- dynamic says/1, request/1, model/1, project/1.

member(Item, [Item|_]).
member(Item, [_|Rest]) :- member(Item, Rest).

append([], List, List).
append([Item|Front], Back, [Item|Rest]) :- append(Front, Back, Rest).

% A prompt needs a fact when it names the subject, and the fact says what that name refers to,
% or the prompt names the relation too.
needed(Id, Subject, Relation, Value) :-
    fact(Id, Subject, Relation, Value),
    says(Subject),
    \+ private(Id),
    ( member(Relation, [means, repository, path]) ; says(Relation) ).
