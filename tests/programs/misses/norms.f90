! SPDX-License-Identifier: GPL-2.0
! Sums each row of a matrix, which Fortran stores by column. -DMENDED swaps the loops.
subroutine row_sums(a, sums, rows, columns)
  integer :: rows, columns, i, j
  double precision :: a(rows, columns), sums(rows)
#ifdef MENDED
  do j = 1, columns
    do i = 1, rows
      sums(i) = sums(i) + a(i, j)
    end do
  end do
#else
  do i = 1, rows
    do j = 1, columns
      sums(i) = sums(i) + a(i, j) ! misses
    end do
  end do
#endif
end subroutine

program norms
  double precision, allocatable :: a(:, :), sums(:)
  character(20) :: text
  integer(8) :: bytes
  integer :: rows, columns, passes
  real :: start, now

  call get_command_argument(1, text)
  read (text, *) bytes
  rows = 1000 * command_argument_count()
  columns = int(bytes / 8 / rows)
  allocate (a(rows, columns), sums(rows))
  a = 1
  sums = 0

  call cpu_time(start)
  do passes = 1, 100000
    call row_sums(a, sums, rows, columns)
    call cpu_time(now)
    if (now - start > 0.6) exit
  end do
  if (sums(1) > 0) print *, passes / (now - start)
end program
