from kolisten.evaluation.listening.links import invitee as invitee
from kolisten.evaluation.listening.links import new_invitation as new_invitation
